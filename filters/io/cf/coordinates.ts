// The grid and the times that a variable's coordinates give it.
import { type Triple, triple } from '../../data/grids.ts';
import type { Scope } from '../../device/scope.ts';
import { countsOf, range, readNumbers } from '../volume/arrays.ts';
import { dimensionsOf, evenTimes } from '../volume/axes.ts';
import type { Lattice } from '../volume/lattice.ts';
import { productOf, stridesOf } from '../volume/strides.ts';
import type { Volume } from '../volume/volume.ts';
import { axisOf, isLatitude, isLongitude, type NamedArray, textOf, valuesOf } from './variables.ts';

/** The variable that decides the grid. */
export interface Lead {
  readonly variable: NamedArray;
  readonly letters: string;
  /** The coordinates of each axis's dimension. */
  readonly coordinates: readonly (NamedArray | undefined)[];
  /** The variables that its attribute `coordinates` names. */
  readonly auxiliary: readonly NamedArray[];
}

export async function geometryOf(scope: Scope, lead: Lead): Promise<Pick<Volume, 'lattice' | 'axisUnits'>> {
  const { variable, letters, coordinates, auxiliary } = lead;
  const dimensions = dimensionsOf(letters, variable.array.shape);
  const along = triple((axis) => coordinates[letters.indexOf('xyz'[axis])]);

  // Projected coordinates are kept, because lengths are true in them.
  const projected = /^(k?m|meters?|metres?)$/.test(textOf(along[0], 'units') ?? '');
  const spans = (other: NamedArray): boolean =>
    !!other.dimensions?.length && other.dimensions.every((name) => variable.dimensions?.includes(name));
  const [longitude, latitude] = [isLongitude, isLatitude].map((is) =>
    auxiliary.find((other) => is(other) && spans(other)),
  );
  const curved = !projected && longitude && latitude && !(longitude === along[0] && latitude === along[1]);
  const sources = curved ? ([longitude, latitude, along[2]] as const) : along;
  const units = triple((axis) => unitsOf(sources[axis]));
  const axisUnits = units.some(Boolean) ? units : undefined;
  if (curved) return { lattice: curvedLattice(scope, lead, dimensions, sources), axisUnits };
  if (!along.some(Boolean)) return { lattice: { kind: 'image', dimensions } };

  const axes: Float64Array[] = [];
  for (const [axis, source] of along.entries()) {
    const values = source
      ? await readNumbers(scope, valuesOf(scope, source))
      : Float64Array.from(Array(dimensions[axis]).keys());
    if (isLongitude(source)) unwrap(values);
    axes.push(values);
  }
  return { lattice: { kind: 'rectilinear', dimensions, axes: triple((axis) => axes[axis]) }, axisUnits };
}

function unitsOf(source: NamedArray | undefined): string {
  const units = textOf(source, 'units') ?? '';
  if (!/^(deg|$)/i.test(units)) return units;
  return isLongitude(source) ? 'degrees_east' : isLatitude(source) ? 'degrees_north' : units;
}

/** Makes 350, 355, 0, 5 into 350, 355, 360, 365. */
function unwrap(longitudes: Float64Array): void {
  const signs = new Set(Array.from(longitudes.subarray(1), (value, at) => Math.sign(value - longitudes[at])));
  for (let at = 1; signs.size > 1 && at < longitudes.length; at++) {
    longitudes[at] -= 360 * Math.round((longitudes[at] - longitudes[at - 1]) / 360);
  }
}

function curvedLattice(scope: Scope, lead: Lead, dimensions: Triple, sources: Triple<NamedArray | undefined>): Lattice {
  const axisFor = (name: string | undefined): number =>
    'xyz'.indexOf(lead.letters[lead.variable.dimensions!.indexOf(name)]);
  return {
    kind: 'curvilinear',
    dimensions,
    async positions(slices) {
      const [nx, ny, nz] = countsOf(slices);
      const single = sources.every((source) => !source || valuesOf(scope, source).type === 'float32');
      const column = scope.allocate(single ? 'float32' : 'float64', 3 * productOf([nx, ny, nz]));
      for (const [row, source] of sources.entries()) {
        const axes = source ? source.dimensions!.map(axisFor) : [2];
        const part = axes.map((axis) => slices[axis] ?? range(1));
        const values = source
          ? await readNumbers(scope, valuesOf(scope, source), part)
          : Float64Array.from({ length: nz }, (_, at) => slices[2].start + at * slices[2].step);
        const strides = stridesOf(countsOf(part));
        const [di, dj, dk] = triple((axis) => strides[axes.indexOf(axis)] ?? 0);
        const positions = column.write();
        for (let k = 0, at = row; k < nz; k++) {
          for (let j = 0; j < ny; j++)
            for (let i = 0; i < nx; i++, at += 3) positions[at] = values[i * di + j * dj + k * dk];
        }
      }
      return column;
    },
  };
}

export async function timesOf(
  scope: Scope,
  lead: Lead,
): Promise<Pick<Volume, 'times' | 'timeUnits' | 'calendar' | 'notes'>> {
  const axis = lead.letters.indexOf('t');
  const count = lead.variable.array.shape[axis];
  const dimensions = axis < 0 ? [] : [lead.variable.dimensions?.[axis]];
  const isTime = (other: NamedArray): boolean =>
    other.array.shape.length === dimensions.length &&
    other.dimensions?.[0] === dimensions[0] &&
    axisOf(other.name, other) === 't';
  const source = lead.coordinates[axis] ?? lead.auxiliary.find(isTime);
  if (!source) return { times: evenTimes(count) };
  if (count === 0) throw new Error('It has no time steps.');

  const times = [...(await readNumbers(scope, valuesOf(scope, source)))];
  if (times.every(Number.isFinite) && new Set(times).size === times.length) {
    return { times, timeUnits: textOf(source, 'units'), calendar: textOf(source, 'calendar') };
  }
  return {
    times: evenTimes(count),
    notes: [`The times in '${source.name}' repeat or are missing, so the steps are numbered.`],
  };
}
