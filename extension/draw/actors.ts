import vtkDataArray from '@kitware/vtk.js/Common/Core/DataArray';
import vtkImageData from '@kitware/vtk.js/Common/DataModel/ImageData';
import vtkPolyData from '@kitware/vtk.js/Common/DataModel/PolyData';
import vtkActor from '@kitware/vtk.js/Rendering/Core/Actor';
import vtkMapper from '@kitware/vtk.js/Rendering/Core/Mapper';
import { Representation } from '@kitware/vtk.js/Rendering/Core/Property/Constants';
import vtkTexture from '@kitware/vtk.js/Rendering/Core/Texture';
import { distinctColor } from '../../filters/scene/colormaps.ts';
import { pictureMesh, type Appearance, type Mesh, type Raster } from '../../filters/scene/scene.ts';
import { colorTable, palette, parseColor } from './colors.ts';
import type { Prop } from './prop.ts';

const representations = {
  surface: Representation.SURFACE,
  wireframe: Representation.WIREFRAME,
  points: Representation.POINTS,
};

export const dataArray = (name: string, values: Float32Array | Uint8Array, numberOfComponents = 1) =>
  vtkDataArray.newInstance({ name, values, numberOfComponents });

export function meshProp(mesh: Mesh, appearance: Appearance, layerIndex: number): Prop & { actor: vtkActor } {
  const { legend } = appearance;
  const polyData = toPolyData(mesh);
  const mapper = vtkMapper.newInstance({ scalarVisibility: (mesh.pointShades ?? mesh.cellShades) !== undefined });
  mapper.setInputData(polyData);
  if (legend) {
    mapper.setLookupTable(colorTable(legend));
    mapper.setUseLookupTableScalarRange(true);
    // Between two categories there is no third.
    mapper.setInterpolateScalarsBeforeMapping(mesh.pointShades !== undefined && !legend.categories);
  }

  const actor = vtkActor.newInstance();
  actor.setMapper(mapper);
  const lit = appearance.lit && appearance.style === 'surface' && (mesh.triangles ?? mesh.polygons) !== undefined;
  const property = actor.getProperty();
  property.setColor(legend ? [1, 1, 1] : parseColor(appearance.color ?? distinctColor(layerIndex)));
  property.set({
    representation: representations[appearance.style],
    opacity: appearance.opacity,
    edgeVisibility: appearance.edges,
    edgeColor: [0.1, 0.12, 0.16],
    lighting: lit,
    ...(lit && { ambient: 0.16, diffuse: 0.84, specular: 0.22, specularPower: 36, specularColor: [1, 1, 1] }),
  });
  return {
    actor,
    appearance,
    bounds: polyData.getBounds().map((bound, side) => bound + mesh.origin[side >> 1]),
    prepare(space, pixelRatio) {
      actor.setPosition(...space.toScene(mesh.origin));
      actor.setScale(...space.scale);
      property.setLineWidth(appearance.lineWidth * pixelRatio);
      property.setPointSize(appearance.pointSize * pixelRatio);
    },
  };
}

export function pictureProp(raster: Raster, appearance: Appearance): Prop {
  const colors = new Uint32Array(palette(appearance.legend!).buffer);
  const pixels = new Uint32Array(raster.shades).map((shade) => colors[shade]);
  const image = vtkImageData.newInstance();
  image.setDimensions(raster.dimensions);
  image.getPointData().setScalars(dataArray('colors', new Uint8Array(pixels.buffer), 4));
  const texture = vtkTexture.newInstance({ interpolate: !raster.nearest, edgeClamp: true });
  texture.setInputData(image);

  // Point samples lie on the picture's border, where a texture has the middles of its outer pixels.
  const [u, v] = raster.dimensions.map((count) => (raster.blocky ? 0 : 0.5 / count));
  const coordinates = Float32Array.of(u, v, 1 - u, v, u, 1 - v, 1 - u, 1 - v);
  const prop = meshProp(pictureMesh(raster), appearance, 0);
  (prop.actor.getMapper()!.getInputData() as vtkPolyData).getPointData().setTCoords(dataArray('uv', coordinates, 2));
  prop.actor.addTexture(texture);
  prop.actor.setForceOpaque(appearance.opacity === 1);
  return prop;
}

function toPolyData(mesh: Mesh): vtkPolyData {
  const polyData = vtkPolyData.newInstance();
  polyData.getPoints().setData(mesh.positions, 3);
  polyData.getVerts().setData(counted(mesh.vertices, 1));
  polyData.getLines().setData(counted(mesh.lines, 2));
  polyData.getPolys().setData(counted(mesh.triangles, 3, mesh.polygons));
  if (mesh.normals) polyData.getPointData().setNormals(dataArray('normals', mesh.normals, 3));
  if (mesh.pointShades) polyData.getPointData().setScalars(dataArray('shades', mesh.pointShades));
  if (mesh.cellShades) polyData.getCellData().setScalars(dataArray('shades', mesh.cellShades));
  return polyData;
}

const NONE: Uint32Array = new Uint32Array();

/** vtk.js wants each cell's size in front of its point ids, as `rest` has it already. */
function counted(ids = NONE, size: number, rest = NONE): Uint32Array {
  const cells = new Uint32Array(ids.length + ids.length / size + rest.length);
  let next = 0;
  for (let start = 0; start < ids.length; start += size) {
    cells[next++] = size;
    for (let corner = 0; corner < size; corner++) cells[next++] = ids[start + corner];
  }
  cells.set(rest, next);
  return cells;
}
