// Repeats a kernel with little work on the host, and a 2D stencil several times in each dispatch.
import type { Kernel, Program } from '../../worklet/ir.ts';
import { WORKGROUP_SIZE } from '../../worklet/wgsl/frame.ts';
import { reachInTiles, TILE_BANDS, TILE_WIDTH, tiledShader } from '../../worklet/wgsl/tiles.ts';
import { stepShaderFor } from '../../worklet/wgsl/workgroups.ts';
import type { Launch, Repeater } from '../device.ts';
import type { Commands } from './commands.ts';
import type { Runner } from './runner.ts';

/** The GPU works on these while the next are recorded. */
const DISPATCHES_PER_SUBMIT = 64;

/** Each with the four uniforms of `tiledShader`, by the shape of its tiles. */
const tiledKernels = new WeakMap<Program, Record<string, Kernel>>();

export function repeaterOnGpu(
  runner: Runner,
  commands: Commands,
  { kernel: program, shape: grid }: Launch<Program>,
  sources: ReadonlyMap<number, number>,
): Repeater {
  const [nx, ny, nz] = grid;
  let recorded = 0;
  const submitting = (dispatch: () => void) => () => {
    dispatch();
    if (++recorded % DISPATCHES_PER_SUBMIT === 0) commands.submit();
  };

  // A small grid waits for dispatches and not for arithmetic, so it takes more steps on more and smaller tiles.
  const halo = nx * ny <= 256 ** 2 ? 12 : 8;
  const rowBytes = 4 * WORKGROUP_SIZE * (program.arrays.length - sources.size);
  const rows = (nx * ny > 768 ** 2 ? [16, 12, 8] : [8]).find(
    (count) => count * rowBytes <= commands.device.limits.maxComputeWorkgroupStorageSize,
  );
  // In 3D, a tile that fits would be nearly all halo.
  const most = nz === 1 && rows ? Math.floor(halo / reachInTiles(program)) : 0;
  if (!rows || most < 4) {
    const shader = stepShaderFor(program, grid);
    return { most: 1, prepare: async (launch) => submitting(await runner.prepare(launch, shader)) };
  }

  const kernel = (tiledKernels.getOrInsertComputed(program, () => ({}))[`${rows} ${halo}`] ??= {
    ...program,
    uniforms: [...program.uniforms, ...Array.from({ length: 4 }, () => ({ type: 'u32' as const }))],
  });
  const across = Math.ceil(nx / (TILE_WIDTH - 2 * halo));
  const shape = [WORKGROUP_SIZE, across, Math.ceil(ny / (TILE_BANDS * rows - 2 * halo))] as const;
  return {
    most,
    async prepare({ columns, uniforms }, times) {
      const launch = { kernel, columns, shape, uniforms: [...uniforms, nx, ny, across, times] };
      return submitting(
        await runner.prepare(launch, { text: (frame) => tiledShader(frame, program, sources, rows, halo) }),
      );
    },
  };
}
