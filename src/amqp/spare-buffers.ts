/**
 * Buffers that connections use again. Each new one is memory outside the heap, and V8 answers a
 * stream of those with full collections. One that is never given back is simply collected.
 */
export class SpareBuffers {
  readonly size: number;
  readonly #countMax: number;
  readonly #spare: Buffer[] = [];

  constructor(size: number, countMax: number) {
    this.size = size;
    this.#countMax = countMax;
  }

  /** Its content is left over from its last use. */
  take(): Buffer {
    return this.#spare.pop() ?? Buffer.allocUnsafeSlow(this.size);
  }

  /** Nothing may refer to the buffer any more. */
  giveBack(buffer: Buffer): void {
    if (this.#spare.length < this.#countMax) this.#spare.push(buffer);
  }
}
