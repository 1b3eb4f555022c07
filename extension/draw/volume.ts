import vtkImageData from '@kitware/vtk.js/Common/DataModel/ImageData';
import vtkPiecewiseFunction from '@kitware/vtk.js/Common/DataModel/PiecewiseFunction';
import vtkVolume from '@kitware/vtk.js/Rendering/Core/Volume';
import vtkVolumeMapper from '@kitware/vtk.js/Rendering/Core/VolumeMapper';
import { along, rasterCorners, triple, type Appearance, type Curve, type Raster } from '../../filters/scene/scene.ts';
import { dataArray } from './actors.ts';
import { colorTable } from './colors.ts';
import { unionOf, type Prop } from './prop.ts';

/** An opacity is that of a slab this share of the volume's diagonal thick. */
const UNIT_DEPTH = 1 / 80;

export function volumeProp(raster: Raster, appearance: Appearance): Prop {
  const image = vtkImageData.newInstance();
  image.setDimensions(raster.dimensions);
  image.getPointData().setScalars(dataArray('shades', raster.shades));
  const mapper = vtkVolumeMapper.newInstance({ autoAdjustSampleDistances: false, maximumSamplesPerRay: 2048 });
  mapper.setInputData(image);
  const actor = vtkVolume.newInstance();
  actor.setMapper(mapper);

  const opacity = vtkPiecewiseFunction.newInstance();
  const property = actor.getProperty();
  property.setRGBTransferFunction(0, colorTable(appearance.legend!, 1, 255));
  property.setScalarOpacity(0, opacity);
  if (raster.nearest) property.setInterpolationTypeToNearest();
  else property.setInterpolationTypeToLinear();
  property.set({ shade: appearance.lit, ambient: 0.55, diffuse: 0.55, specular: 0.15, specularPower: 24 });

  let shownCurve: Curve | undefined;
  let placedAt = '';
  return {
    actor,
    appearance,
    bounds: unionOf(rasterCorners(raster).map((corner) => corner.flatMap((value) => [value, value]))),
    hull: rasterCorners(raster),
    prepare(space, _pixelRatio, curve = appearance.curve!) {
      if (curve !== shownCurve) {
        shownCurve = curve;
        opacity.removeAllPoints();
        opacity.addPoint(0, 0);
        const corners = [[0, curve[0][1]], ...curve];
        for (const [shade, value] of corners) opacity.addPoint(1 + 254 * shade, value * appearance.opacity);
      }

      const origin = space.toScene(raster.origin);
      const steps = raster.steps.map((step) => triple((axis) => step[axis] * space.scale[axis]));
      if (placedAt === String([origin, steps])) return;
      placedAt = String([origin, steps]);
      const spacing = triple((axis) => Math.hypot(...steps[axis]));
      image.setOrigin(origin);
      image.setSpacing(spacing);
      image.setDirection(Float32Array.from(steps.flatMap((step, axis) => along([0, 0, 0], step, 1 / spacing[axis]))));
      const diagonal = Math.hypot(...triple((axis) => spacing[axis] * raster.dimensions[axis]));
      property.setScalarOpacityUnitDistance(0, diagonal * UNIT_DEPTH);
      mapper.setSampleDistance(Math.min(Math.max(0.7 * Math.min(...spacing), diagonal / 600), diagonal / 150));
    },
  };
}
