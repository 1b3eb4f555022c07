// Contours of images, with normals, beside vtkFlyingEdges3D and Viskores. Every call has a new value.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { type Dataset, gyroid, read, tangle } from 'isoflux';
import { type Bench, bytesOf } from './harness/bench.ts';
import type { Program } from './harness/program.ts';
import { startViskores } from './harness/viskores.ts';

const FLYING_EDGES =
  'result = run(vtk.vtkFlyingEdges3D(), volume, Value=(0, value), ComputeNormals=True, ComputeScalars=False)';

/** The file, a value, and how far it moves with each call. */
const scans = [
  ['nrrd/headsq/quarter.nhdr', 1150.5, 1],
  ['nrrd/tooth.nrrd', 100.5, 1],
  ['nrrd/brain1_image.nrrd', 300.5, 1],
  ['vtk-xml/vase_1comp.vti', 60.5, 1],
  ['metaimage/frogtissue.mhd', 0.5, 1],
] as const;

async function timeVolume(
  bench: Bench,
  name: string,
  volume: Dataset,
  valueAt: (trial: number) => number,
  viskores?: Program,
): Promise<void> {
  const { vtk } = bench;
  await vtk?.load('volume', volume);
  await vtk?.run('volume.GetPointData().SetActiveScalars(volume.GetPointData().GetArrayName(0))');
  await bench.row({
    name,
    ours: (trial) => volume.contour(valueAt(trial)),
    peers: {
      VTK: (trial) => vtk!.time(FLYING_EDGES, { value: valueAt(trial) }),
      ...(viskores && { Viskores: (trial: number) => viskores.ask(`contour ${valueAt(trial)}`) }),
    },
    // Viskores counts a sample that equals the value as below it.
    tolerance: viskores ? 1e-4 : 0,
    inputBytes: bytesOf(volume),
  });
}

export default async function (bench: Bench): Promise<void> {
  const viskores = bench.options.alone ? undefined : startViskores('viskores', ['filter_contour']);
  for (const size of [32, 256, 512]) {
    for (const [field, value] of [
      ['tangle', 0.5],
      ['gyroid', 0.1],
    ] as const) {
      if (!bench.wants(`${field} ${size}³`)) continue;
      const volume = await (field === 'tangle' ? tangle({ size }) : gyroid({ size, k: Math.max(size / 64, 1) }));
      if (viskores) {
        const file = path.join(bench.folder, 'volume.raw');
        await writeFile(file, await volume.values());
        await viskores.ask(`load ${size} ${file}`);
        await rm(file);
      }
      await timeVolume(bench, `${field} ${size}³`, volume, (trial) => value + trial / 4096, viskores);
    }
  }
  viskores?.close();

  for (const [name, value, step] of scans) {
    const file = path.join(bench.corpus, name);
    if (!existsSync(file) || !bench.wants(name)) continue;
    const volume = await read(file);
    await timeVolume(
      bench,
      `${name}, ${volume.dimensions!.join('×')} ${volume.fields[0].type}`,
      volume,
      (trial) => value + step * trial,
    );
  }

  const script = "import { tangle } from 'isoflux'; await tangle({ size: 64 }).contour(0.5);";
  const cwd = path.join(import.meta.dirname, '..');
  if (!existsSync(path.join(cwd, 'dist'))) return;
  await bench.row({
    name: 'a new process, to a contour of 64³',
    ours: () => Promise.resolve(execFileSync(process.execPath, ['--input-type=module', '--eval', script], { cwd })),
  });
}
