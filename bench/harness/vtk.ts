import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Dataset } from 'isoflux';
import { Program, type Timing } from './program.ts';

const formats = {
  image: ['vti', 'ImageData'],
  rectilinear: ['vtr', 'RectilinearGrid'],
  curvilinear: ['vts', 'StructuredGrid'],
  unstructured: ['vtu', 'UnstructuredGrid'],
  polydata: ['vtp', 'PolyData'],
  multiblock: ['vtm', 'MultiBlockData'],
};

const COUNTS = '[result.GetNumberOfPoints(), result.GetNumberOfCells()]';

/** VTK with TBB, in a Python process that lasts. bench/peers/serve.py lists the names that snippets have. */
export class Vtk {
  readonly #program = new Program(process.env.ISOFLUX_PYTHON ?? 'python3', [
    path.join(import.meta.dirname, '../peers/serve.py'),
  ]);
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Times `code`, which leaves its dataset in `result`. `output` is an expression that is evaluated afterwards. */
  time(code: string, variables: object = {}, output = COUNTS): Promise<Timing> {
    return this.#program.ask(JSON.stringify({ code, variables, output }));
  }

  async run(code: string, variables: object = {}, output = 'None'): Promise<unknown> {
    return (await this.time(code, variables, output)).output;
  }

  /** Gives the snippets a copy of a dataset, under a name. */
  async load(name: string, dataset: Dataset): Promise<void> {
    const [extension, kind] = formats[dataset.kind];
    const file = path.join(this.#folder, `${name}.${extension}`);
    await dataset.save(file);
    await this.run(`${name} = None\n${name} = run(vtk.vtkXML${kind}Reader(), FileName=file)`, { file });
    await rm(file);
  }

  close(): void {
    this.#program.close();
  }
}
