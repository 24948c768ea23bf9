/**
 * Remembers the results of a search that may run in circles, as imports do. A search that meets itself finds nothing
 * there. What is computed inside such a circle is incomplete, so it is forgotten when the circle closes; otherwise an
 * answer would depend on which question was asked first.
 */
export class CyclicMemo<Key, Result> {
  readonly #settled = new Map<Key, Result>();
  readonly #provisional = new Map<Key, Result>();
  readonly #depths = new Map<Key, number>();
  readonly #empty: Result;
  /** The depth of the outermost open search that the current one has met. */
  #lowest = Number.POSITIVE_INFINITY;

  constructor(empty: Result) {
    this.#empty = empty;
  }

  get(key: Key, search: () => Result): Result {
    const known = this.#settled.get(key);
    if (known !== undefined) return known;
    const provisional = this.#provisional.get(key);
    const open = provisional === undefined ? this.#depths.get(key) : 0;
    if (open !== undefined) {
      this.#lowest = Math.min(this.#lowest, open);
      return provisional ?? this.#empty;
    }

    const [depth, outer] = [this.#depths.size, this.#lowest];
    this.#depths.set(key, depth);
    this.#lowest = Number.POSITIVE_INFINITY;
    try {
      const result = search();
      (this.#lowest >= depth ? this.#settled : this.#provisional).set(key, result);
      return result;
    } finally {
      this.#depths.delete(key);
      this.#lowest = Math.min(outer, this.#lowest < depth ? this.#lowest : Number.POSITIVE_INFINITY);
      if (depth === 0 && this.#provisional.size) this.#provisional.clear();
    }
  }
}
