// Which fields are the velocity, and in what units.
import { xyz } from '../../data/coordinates.ts';
import type { Data, Field } from '../../data/data.ts';
import { chooseField, type FieldChoice } from '../../data/fields.ts';
import { type Triple, triple } from '../../data/grids.ts';
import { isOnSphere, isPressure, metresIn } from '../../data/metric.ts';
import type { Velocity } from './cursor.ts';
import { secondsIn, speedOf } from './units.ts';

/** A vector field, or two or three scalar fields. */
export type VelocityChoice = FieldChoice | readonly FieldChoice[];

export function chooseVelocity(data: Data, choice: VelocityChoice | undefined, owner: string): Field[] {
  if (!Array.isArray(choice)) {
    return [chooseField(data, choice as FieldChoice, { owner, shape: 'vector', association: 'point' }).field];
  }
  return choice.map((part: FieldChoice) => {
    const { field, component } = chooseField(data, part, { owner, shape: 'scalar', association: 'point' });
    if (component === undefined) return field;
    throw new TypeError(`${owner} takes whole fields as components, not a part of '${field.name}'.`);
  });
}

export const componentsOf = (fields: readonly Field[]): number =>
  fields.length > 1 ? fields.length : fields[0].components;

/** Whether times are converted to seconds. Otherwise they are in the unit of time that the velocity has. */
const usesSeconds = (data: Data, { units }: Field): boolean =>
  isOnSphere(data) || (!!data.timeUnits && !!speedOf(units));

/** How much time, as the velocity counts it, passes in one unit of a series' times. */
export function timeScaleOf(data: Data, fields: readonly Field[], owner: string): number {
  const seconds = data.timeUnits && usesSeconds(data, fields[0]) ? secondsIn(data.timeUnits) : 1;
  if (seconds) return seconds;
  throw new TypeError(`${owner} cannot convert times in '${data.timeUnits}' to seconds.`);
}

/** What turns one stored component into lengths of its axis, or on the sphere into metres, per unit of time. */
function factorOf(data: Data, field: Field, axis: number, owner: string): number {
  const { name, units } = field;
  const [speed, axisUnits, onSphere] = [speedOf(units), data.axisUnits?.[axis] ?? '', isOnSphere(data)];
  if (axis === 2 && (isPressure(axisUnits) || (onSphere && !metresIn(axisUnits)))) {
    throw new TypeError(
      `${owner} cannot move particles along z, which is ${axisUnits ? `in '${axisUnits}'` : 'without units'} and not a length. Give two components, and they stay on their level.`,
    );
  }
  if (onSphere && units && !speed) {
    throw new TypeError(
      `${owner} needs a speed such as m/s on longitude and latitude, and '${name}' is in '${units}'.`,
    );
  }
  if (!speed) return 1;
  return (
    speed.metres /
    (onSphere ? 1 : (metresIn(axisUnits) ?? speed.metres)) /
    (usesSeconds(data, field) ? speed.seconds : 1)
  );
}

/** `normals` are the unit directions in which a flat lattice has no extent. Particles do not move along them. */
export function velocityOf(data: Data, fields: readonly Field[], normals: readonly Triple[], owner: string): Velocity {
  const components = componentsOf(fields);
  const isAcross = (axis: number) => normals.some((normal) => Math.abs(normal[axis]) > 1 - 1e-9);
  // Two components on a plane of constant x or y lie within it.
  const axes =
    components === 2 && normals.length === 1 && (isAcross(0) || isAcross(1)) ? [isAcross(0) ? 1 : 0, 2] : [0, 1, 2];
  const basis = triple((component) => {
    const axis = axes[component];
    if (component >= components || isAcross(axis)) return triple(() => 0);
    const factor = factorOf(data, fields[component] ?? fields[0], axis, owner);
    return triple(
      (row) => factor * normals.reduce((rest, normal) => rest - normal[axis] * normal[row], +(row === axis)),
    );
  });
  const isPlain = basis.slice(0, components).every((to, axis) => to.every((value, row) => value === +(row === axis)));
  return {
    columns: fields.map(({ column }) => column),
    components,
    basis: isPlain ? undefined : triple((at) => xyz(basis[at])),
  };
}
