import vtkDataArray from '@kitware/vtk.js/Common/Core/DataArray';
import vtkImageData from '@kitware/vtk.js/Common/DataModel/ImageData';
import vtkPolyData from '@kitware/vtk.js/Common/DataModel/PolyData';
import vtkActor from '@kitware/vtk.js/Rendering/Core/Actor';
import vtkMapper from '@kitware/vtk.js/Rendering/Core/Mapper';
import { Representation } from '@kitware/vtk.js/Rendering/Core/Property/Constants';
import vtkTexture from '@kitware/vtk.js/Rendering/Core/Texture';
import { distinctColor } from '../../filters/scene/colormaps.ts';
import {
  pictureMesh,
  triple,
  type Appearance,
  type Mesh,
  type Raster,
  type Triple,
} from '../../filters/scene/scene.ts';
import { giveBack, spareArray } from '../../kernel/wire/spares.ts';
import { colorTable, palette, parseColor } from './colors.ts';
import { hullOf, type Prop } from './prop.ts';

const representations = {
  surface: Representation.SURFACE,
  wireframe: Representation.WIREFRAME,
  points: Representation.POINTS,
};

export const dataArray = (name: string, values: Float32Array | Uint8Array | Int8Array, numberOfComponents = 1) =>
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
  const lit =
    appearance.lit &&
    (mesh.triangles ?? mesh.polygons) !== undefined &&
    (appearance.style === 'surface' || !!mesh.normals);
  const property = actor.getProperty();
  property.setColor(legend ? [1, 1, 1] : parseColor(appearance.color ?? distinctColor(layerIndex)));
  property.set({
    representation: representations[appearance.style],
    opacity: appearance.opacity,
    edgeVisibility: appearance.edges,
    edgeColor: [0.1, 0.12, 0.16],
    lighting: lit,
    ...(lit && { ambient: 0.22, diffuse: 0.84, specular: 0.22, specularPower: 36, specularColor: [1, 1, 1] }),
  });
  const { bounds, hull } = extentOf(mesh);
  return {
    actor,
    appearance,
    bounds,
    hull,
    dispose: () => giveBack(polyData.getPolys().getData() as Uint32Array),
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

/** NaN is left out. The hull is that of the points that set the bounds, and of a sample of the rest. */
function extentOf({ origin, positions }: Mesh): Pick<Prop, 'bounds' | 'hull'> {
  const pointAt = (at: number) => triple((axis) => origin[axis] + positions[at + axis]);
  const sample: Triple[] = [];
  const bounds = [0, 1, 2].flatMap((axis) => {
    let [low, high, lowAt, highAt] = [Infinity, -Infinity, 0, 0];
    for (let at = 0; at < positions.length; at += 3) {
      const value = positions[at + axis];
      if (value < low) {
        low = value;
        lowAt = at;
      }
      if (value > high) {
        high = value;
        highAt = at;
      }
    }
    sample.push(pointAt(lowAt), pointAt(highAt));
    return low <= high ? [origin[axis] + low, origin[axis] + high] : [origin[axis], origin[axis]];
  });
  const step = 3 * Math.ceil(positions.length / 3 / 1500);
  for (let at = 0; at < positions.length; at += step) sample.push(pointAt(at));
  return { bounds, hull: hullOf(sample, bounds) };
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
function counted(ids = NONE, size: 1 | 2 | 3, rest = NONE): Uint32Array {
  const cells = spareArray(Uint32Array, ids.length + ids.length / size + rest.length);
  let next = 0;
  for (let start = 0; start < ids.length; start += size) {
    cells[next++] = size;
    cells[next++] = ids[start];
    if (size > 1) cells[next++] = ids[start + 1];
    if (size > 2) cells[next++] = ids[start + 2];
  }
  cells.set(rest, next);
  return cells;
}
