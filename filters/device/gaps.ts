interface Gap {
  offset: number;
  size: number;
}

/** The free ranges of an arena. */
export class Gaps {
  /** In address order, with neighbours merged. */
  readonly #gaps: Gap[] = [];

  get last(): Readonly<Gap> | undefined {
    return this.#gaps.at(-1);
  }

  /** Takes from the tightest gap that fits, and gives the offset. */
  take(size: number): number | undefined {
    let best;
    for (const gap of this.#gaps) if (gap.size >= size && !(best && best.size <= gap.size)) best = gap;
    if (!best) return undefined;
    best.offset += size;
    best.size -= size;
    if (best.size === 0) this.#gaps.splice(this.#gaps.indexOf(best), 1);
    return best.offset - size;
  }

  dropLast(): void {
    this.#gaps.pop();
  }

  add(offset: number, size: number): void {
    const gaps = this.#gaps;
    let at = gaps.findIndex((gap) => gap.offset > offset);
    if (at < 0) at = gaps.length;
    if (gaps[at]?.offset === offset + size) size += gaps.splice(at, 1)[0].size;
    if (at > 0 && gaps[at - 1].offset + gaps[at - 1].size === offset) gaps[at - 1].size += size;
    else gaps.splice(at, 0, { offset, size });
  }
}
