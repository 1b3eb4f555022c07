/** For each point, the first one at exactly the same position. */
export function firstAtSamePosition(positions: Float32Array | Float64Array): Uint32Array {
  const count = positions.length / 3;
  const first = new Uint32Array(count);
  const mask = 2 ** Math.ceil(Math.log2(1.5 * count + 1)) - 1;
  // Open addressing. A slot holds a point's number plus one.
  const slots = new Uint32Array(mask + 1);
  const key = new Float64Array(3);
  const bits = new Int32Array(key.buffer);
  for (let point = 0; point < count; point++) {
    // Adding zero makes -0 into 0.
    const x = (key[0] = positions[3 * point] + 0);
    const y = (key[1] = positions[3 * point + 1] + 0);
    const z = (key[2] = positions[3 * point + 2] + 0);
    first[point] = point;
    if (Number.isNaN(x + y + z)) continue;
    let hash = 0;
    for (let word = 0; word < 6; word++) {
      hash = Math.imul(hash ^ bits[word], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    let slot = hash & mask;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const at = 3 * (slots[slot] - 1);
      if (positions[at] === x && positions[at + 1] === y && positions[at + 2] === z) break;
    }
    first[point] = (slots[slot] ||= point + 1) - 1;
  }
  return first;
}
