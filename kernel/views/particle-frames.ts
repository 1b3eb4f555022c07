// A swarm from frame to frame: when its particles start again, their trails, and the mesh that shows them.
import type { Swarm } from '../../filters/flow/swarm.ts';
import type { Legend, Mesh, Part } from '../../filters/scene/scene.ts';
import { spareArray } from '../wire/spares.ts';
import type { ParticleOptions } from './particles.ts';

/** Of more particles, each half in turn moves on by two frames, and is shown halfway first. */
const MANY = 40_000;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

export class ParticleFrames {
  readonly swarm: Swarm;
  /** How long the mean particle takes over the field's diagonal. */
  readonly crossingTime: number;
  readonly notes: string[];
  readonly #topSpeed: number;
  readonly #shown: Float32Array;
  #frame = 0;
  /** How many points each particle has, and their positions, the latest first. */
  #length = 0;
  #history = new Float32Array();
  #cells: Pick<Mesh, 'vertices' | 'lines'> = {};

  constructor(swarm: Swarm) {
    const speeds = swarm.speeds.filter((speed) => speed > 0);
    const mean = speeds.reduce((sum, speed) => sum + speed, 0) / speeds.length;
    this.swarm = swarm;
    this.#shown = swarm.positions.slice();
    this.crossingTime = swarm.diagonal / mean || 1;
    this.#topSpeed = speeds.reduce((top, speed) => Math.max(top, speed), 0) || 1;
    this.notes = speeds.length > 0 ? [] : ['No seed is where the field moves.'];
  }

  /** `move` takes a span of the particles on by a number of frames. */
  async advance(lifetime: number, move: (span: number[], frames: number) => Promise<void>): Promise<void> {
    const { swarm } = this;
    const { jump } = swarm;
    const positions = this.#shown;
    const groups = swarm.count > MANY ? 2 : 1;
    const [round, group] = [Math.floor(this.#frame / groups), this.#frame++ % groups];
    const [first, end] = [group, group + 1].map((at) => Math.floor((at * swarm.count) / groups));
    const rounds = Math.ceil(lifetime / groups);
    for (let particle = first; particle < end; particle++) {
      // Particles take turns to reach their lifetime, so that they leave their seeds in a steady stream.
      const phase = particle * GOLDEN_RATIO;
      const isDue = Math.floor((phase - Math.floor(phase)) * rounds) === round % rounds;
      if (!isDue && !Number.isNaN(swarm.speeds[particle])) continue;
      swarm.sendHome(particle);
      this.#collapse(particle, swarm.positions);
    }
    positions.set(swarm.positions);
    await move([first, end], groups);
    for (let at = 3 * first; at < 3 * end; at++) {
      const change = swarm.positions[at] - positions[at];
      positions[at] += jump > 0 && Math.abs(change) > jump ? change : change / groups;
    }
    if (this.#length < 2) return;

    const history = this.#history.copyWithin(3, 0);
    for (let particle = 0; particle < swarm.count; particle++) {
      let squares = 0;
      for (let axis = 0, head = 3 * this.#length * particle; axis < 3; axis++, head++) {
        history[head] = positions[3 * particle + axis];
        squares += (history[head] - history[head + 3]) ** 2;
      }
      if (jump > 0 && squares > jump * jump) this.#collapse(particle);
    }
  }

  parts({
    trails = 0,
    color,
    colormap = 'viridis',
    range,
    opacity = 1,
    pointSize = 2,
    lineWidth = 1,
  }: ParticleOptions): Part[] {
    const { count, speeds, origin, units } = this.swarm;
    if (this.#length !== trails + 1) this.#resize(trails + 1);
    const length = this.#length;
    const [low, high] = range ?? [0, this.#topSpeed];
    const positions = spareArray(Float32Array, 3 * length * count);
    positions.set(length > 1 ? this.#history : this.#shown);
    const shades = spareArray(Float32Array, length * count);
    for (let particle = 0, at = 0; particle < count; particle++) {
      const shade = Math.min(Math.max((speeds[particle] - low) / (high - low || 1), 0), 1);
      // What is at NaN is not drawn.
      if (Number.isNaN(shade)) positions.fill(NaN, 3 * at, 3 * (at + length));
      for (const end = at + length; at < end; at++) shades[at] = shade;
    }
    const title = units ? `speed (${units})` : 'speed';
    const legend: Legend | undefined =
      color === undefined ? { title, colormap, range: [low, high], log: false, nanColor: '#999' } : undefined;
    const mesh: Mesh = { origin: [...origin], positions, ...this.#cells, pointShades: legend && shades };
    return [
      {
        mesh,
        appearance: { style: 'surface', color, legend, opacity, edges: false, lineWidth, pointSize, lit: false },
      },
    ];
  }

  /** Draws a particle's trail in to where it is now. */
  #collapse(particle: number, positions = this.#shown): void {
    const end = this.#length > 1 ? 3 * this.#length * (particle + 1) : 0;
    for (let at = 3 * this.#length * particle; at < end; at++) this.#history[at] = positions[3 * particle + (at % 3)];
  }

  #resize(length: number): void {
    const { count } = this.swarm;
    const segments = length - 1;
    this.#length = length;
    this.#history = new Float32Array(segments > 0 ? 3 * length * count : 0);
    for (let particle = 0; particle < count; particle++) this.#collapse(particle);
    const endOf = (_: number, at: number) => (at >> 1) + Math.floor((at >> 1) / segments) + (at & 1);
    this.#cells = {
      vertices: new Uint32Array(count).map((_, particle) => length * particle),
      lines: segments > 0 ? new Uint32Array(2 * segments * count).map(endOf) : undefined,
    };
  }
}
