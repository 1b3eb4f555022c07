/** Like `Math.random`, but repeatable. `random.integer(low, high)` includes both ends; `random.pick(items)` chooses. */
export function seededRandom(seed) {
  let state = seed | 0;
  // A Weyl sequence through an integer hash, so that neighbouring seeds give unrelated streams.
  const random = () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
  const integer = (low, high) => low + Math.floor(random() * (high - low + 1));
  return Object.assign(random, { integer, pick: (items) => items[integer(0, items.length - 1)] });
}
