// Several steps of a 2D stencil in one dispatch. A workgroup keeps a tile in its own memory and steps it there. Each
// step spoils more of the tile's rim, so tiles overlap by a halo, and only what lies within that is stored.
import { addressOf, flatten, type OwnAddress, type Program } from '../ir.ts';
import { type Frame, WORKGROUP_SIZE } from './frame.ts';
import { stoppedStep, wgslItem } from './index.ts';

/** A thread has one column of a band of rows, so that it reads a value once for the rows on both sides. */
export const TILE_WIDTH = 64;
export const TILE_BANDS = WORKGROUP_SIZE / TILE_WIDTH;

/** How much of the rim a step spoils, or Infinity for a program that does not suit tiles. */
export function reachInTiles({ body, arrays }: Program): number {
  const statements = flatten(body);
  const isPlain = arrays.every(({ type, stride }) => type === 'float32' && stride === 1);
  // A loop might not end on the spoilt values.
  if (!isPlain || statements.some(({ kind }) => kind === 'loop')) return Infinity;
  return statements.map(addressOf).reduce((reach, address) => {
    const { dx = 0, dy = 0 } = address?.kind === 'own' ? address : {};
    return Math.max(reach, Math.abs(dx), Math.abs(dy));
  }, 1);
}

/**
 * After the program's own uniforms come the grid's width and height, the tiles along x, and the steps. `sources` has,
 * for each array that is written, the one that it replaces in the next step.
 */
export function tiledShader(
  frame: Frame,
  program: Program,
  sources: ReadonlyMap<number, number>,
  rows: number,
  halo: number,
): string {
  const inputs = program.arrays.filter(({ written }) => !written);
  const wraps = (axis: string) => inputs.some(({ periodic }) => periodic?.includes(axis));
  const [width, height, across, steps] = [0, 1, 2, 3].map((at) => frame.uniform(program.uniforms.length + at));
  const eachRow = (text: (row: number) => string) => Array.from({ length: rows }, (_, row) => text(row)).join('\n');
  const eachOutput = (text: (id: number, source: number) => string) =>
    [...sources].map(([id, source]) => text(id, source)).join(' ');

  /** From a place that is counted from the start of the first halo. */
  const onGrid = (axis: string, place: string) =>
    wraps(axis)
      ? `(${place} + ${halo}u * (n${axis} - 1u)) % n${axis}`
      : `min(max(${place}, ${halo}u) - ${halo}u, n${axis} - 1u)`;
  const isStored = (place: string, size: number, origin: string, axis: string) =>
    `${place} >= ${halo}u && ${place} < ${size - halo}u && ${origin} + ${place} < n${axis} + ${halo}u`;
  const cell = (id: number, row: number, column = 'column') => {
    const band = row < 0 ? 'bandBefore' : row < rows ? 'band' : 'bandAfter';
    return `tile${id}[${band}][${(row + rows) % rows}][${column}]`;
  };

  function load(row: number, { array, dx = 0, dy = 0 }: OwnAddress): string {
    const step = wraps('x') ? `${dx >>> 0}u` : stoppedStep(dx);
    const value = cell(array.id, row + dy, dx ? `(column + ${step}) & ${TILE_WIDTH - 1}u` : undefined);
    if (dy === 0 || wraps('y')) return value;
    const nearer = load(row, { kind: 'own', array, offset: 0, dx, dy: dy - Math.sign(dy) });
    return `select(${value}, ${nearer}, ${dy < 0 ? `y < ${-dy}u` : `y + ${dy}u >= ny`})`;
  }

  const atRow = (row: number, text: string) => `{ let y = y${row}; let item = y * nx + x; ${text} }`;
  const stepOf = (row: number) =>
    wgslItem(frame, program, {
      load: (address) => load(row, address),
      store: ({ array }, value) => `next${array.id}_${row} = ${value};`,
    });
  const tileType = `array<array<array<f32, ${TILE_WIDTH}>, ${rows}>, ${TILE_BANDS}>`;

  return frame.shader({
    declarations: inputs.map(({ id }) => `var<workgroup> tile${id}: ${tileType};`).join('\n'),
    main: `if (group >= count / ${WORKGROUP_SIZE}u) { return; }
{
let nx = ${width}; let ny = ${height}; let nz = 1u; let z = 0u;
let column = thread % ${TILE_WIDTH}u; let band = thread / ${TILE_WIDTH}u;
let bandBefore = (band + ${TILE_BANDS - 1}u) % ${TILE_BANDS}u; let bandAfter = (band + 1u) % ${TILE_BANDS}u;
let left = (group % ${across}) * ${TILE_WIDTH - 2 * halo}u; let top = (group / ${across}) * ${TILE_BANDS * rows - 2 * halo}u;
let x = ${onGrid('x', 'left + column')};
${eachRow((row) => `let row${row} = band * ${rows}u + ${row}u; let y${row} = ${onGrid('y', `top + row${row}`)};`)}
${eachRow((row) => atRow(row, inputs.map(({ id }) => `${cell(id, row)} = ${frame.load(id, 'item')};`).join(' ')))}
${eachRow((row) => eachOutput((id) => `var next${id}_${row}: f32;`))}
for (var taken = 1u; ; taken++) {
  workgroupBarrier();
  ${eachRow((row) => atRow(row, stepOf(row)))}
  if (taken >= ${steps}) { break; }
  workgroupBarrier();
  ${eachRow((row) => eachOutput((id, source) => `${cell(source, row)} = next${id}_${row};`))}
}
if (${isStored('column', TILE_WIDTH, 'left', 'x')}) {
  ${eachRow((row) => {
    const stores = eachOutput((id) => frame.store(id, 'item', `next${id}_${row}`));
    return `if (${isStored(`row${row}`, TILE_BANDS * rows, 'top', 'y')}) ${atRow(row, stores)}`;
  })}
}
}`,
  });
}
