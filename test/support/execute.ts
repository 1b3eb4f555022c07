import { execFile } from 'node:child_process';

/** Runs a program to its end and gives `{ stdout, stderr }`. A failure rejects with all that the program printed. */
export function execute(program, args, options = {}) {
  const settings = { maxBuffer: 2 ** 28, timeout: 280_000, ...options, env: { ...process.env, ...options.env } };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, settings, (error, stdout, stderr) => {
      if (!error) return resolve({ stdout, stderr });
      error.message += stdout;
      reject(Object.assign(error, { stdout, stderr }));
    });
    child.stdin.end();
  });
}
