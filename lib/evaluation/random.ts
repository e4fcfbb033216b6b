/** A seeded generator (sfc32) that gives the same numbers on every platform. Not for secrets. */
export class Random {
  #a = 0x9e3779b9;
  #b: number;
  #c: number;
  #count = 1;

  /** `seed` is a safe integer. */
  constructor(seed: number) {
    this.#b = seed | 0;
    this.#c = Math.floor(seed / 2 ** 32) | 0;
    // Neighbouring seeds start with similar output.
    for (let round = 0; round < 15; round++) this.#next();
  }

  #next(): number {
    const result = (this.#a + this.#b + this.#count) | 0;
    this.#count = (this.#count + 1) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + result) | 0;
    return (result >>> 0) / 2 ** 32;
  }

  /** An integer from `min` to `max`, both included. */
  int(min: number, max: number): number {
    return min + Math.floor(this.#next() * (max - min + 1));
  }

  chance(probability: number): boolean {
    return this.#next() < probability;
  }

  pick<T>(items: ArrayLike<T>): T {
    return items[this.int(0, items.length - 1)] as T;
  }

  /** `length` characters of an alphabet that has no surrogate pairs. */
  string(alphabet: string, length: number): string {
    let text = "";
    while (text.length < length) text += this.pick(alphabet);
    return text;
  }

  /** From `min` to `max` results of `make`. */
  several<T>(min: number, max: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.int(min, max) }, (_, index) => make(index));
  }

  shuffled<T>(items: readonly T[]): T[] {
    return items
      .map((item) => ({ item, key: this.#next() }))
      .sort((a, b) => a.key - b.key)
      .map(({ item }) => item);
  }
}
