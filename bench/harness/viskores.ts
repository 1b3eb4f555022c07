import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { Program } from './program.ts';

/** Compiles a program in bench/peers against conda-forge's Viskores, if it has changed, and starts it. */
export function startViskores(name: string, libraries: string[]): Program {
  const tools = path.join(import.meta.dirname, '../../.tools');
  const [include, lib] = ['include', 'lib'].map((folder) => path.join(tools, 'env', folder));
  const [source, program] = [path.join(import.meta.dirname, `../peers/${name}.cpp`), path.join(tools, `bench-${name}`)];
  if (!existsSync(program) || statSync(program).mtimeMs < statSync(source).mtimeMs) {
    const headers = path.join(
      include,
      readdirSync(include).find((folder) => folder.startsWith('viskores-'))!,
    );
    const folders = [
      '',
      'viskores/thirdparty/diy/viskoresdiy/include',
      'viskores/thirdparty/lcl/viskoreslcl',
      'viskores/thirdparty/optionparser',
    ];
    const linked = [...libraries, 'filter_core', 'worklet', 'cont']
      .map((library) => `viskores_${library}`)
      .concat('viskoresdiympi_nompi');
    const files = linked.map((library) =>
      path.join(
        lib,
        readdirSync(lib).find((file) => new RegExp(`^lib${library}[-.]`).test(file))!,
      ),
    );
    const flags = [
      '-std=c++17',
      '-O2',
      '-fopenmp',
      ...folders.map((folder) => `-isystem${path.join(headers, folder)}`),
      `-L${lib}`,
      `-Wl,-rpath,${lib}`,
    ];
    execFileSync(process.env.CXX ?? 'g++', [...flags, source, ...files, '-o', program], { stdio: 'inherit' });
  }
  return new Program(program, []);
}
