import { coreCount, node, physicalMemory } from './platform.ts';

export type DeviceName = 'webgpu' | 'workers';

export interface Settings {
  /** `'auto'` picks by cost, and never picks a software GPU. The variable `ISOFLUX_DEVICE` sets the default. */
  device: DeviceName | 'auto';
  /** How many threads compute, the calling one included. Default: one for each core. */
  threads: number;
  /** How much memory the results of earlier pipeline stages may take. Default: a quarter of the machine's. */
  cacheBytes: number;
}

export const MAX_THREADS = 256;

const rules: Record<keyof Settings, [expected: string, accepts: (value: unknown) => boolean]> = {
  device: ["'auto', 'webgpu' or 'workers'", (value) => value === 'auto' || value === 'webgpu' || value === 'workers'],
  threads: [
    `a whole number from 1 to ${MAX_THREADS}`,
    (value) => Number.isInteger(value) && (value as number) >= 1 && (value as number) <= MAX_THREADS,
  ],
  cacheBytes: ['a number of bytes', (value) => typeof value === 'number' && value >= 0],
};

function check(name: string, value: unknown, label = name): void {
  if (!Object.hasOwn(rules, name)) {
    throw new TypeError(`configure has no setting '${name}'. Its settings are ${Object.keys(rules).join(', ')}.`);
  }
  const [expected, accepts] = rules[name as keyof Settings];
  if (!accepts(value)) throw new TypeError(`${label} must be ${expected}, not ${JSON.stringify(value)}.`);
}

const chosen: Partial<Settings> = {};
let defaults: Settings | undefined;

export function setting<Name extends keyof Settings>(name: Name): Settings[Name] {
  defaults ??= {
    device: (node?.env.ISOFLUX_DEVICE || 'auto') as Settings['device'],
    threads: Math.min(coreCount(), MAX_THREADS),
    cacheBytes: node ? physicalMemory() / 4 : 2 ** 30,
  };
  if (name === 'device' && !chosen.device) check(name, defaults.device, 'ISOFLUX_DEVICE');
  return chosen[name] ?? defaults[name];
}

/** Changes the settings that are given, and returns them all. */
export function configure(changes: Partial<Settings> = {}): Settings {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) check(name, value);
  Object.assign(chosen, Object.fromEntries(given));
  return { device: setting('device'), threads: setting('threads'), cacheBytes: setting('cacheBytes') };
}
