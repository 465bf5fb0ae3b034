/** The work that a namespace does for no one request, kept track of so that it can be waited for. */
export class Background {
  readonly #running = new Set<Promise<void>>();
  readonly #onError: (error: unknown) => void;
  #lastInLine: Promise<unknown> = Promise.resolve();

  constructor(onError: (error: unknown) => void) {
    this.#onError = onError;
  }

  get isIdle(): boolean {
    return this.#running.size === 0;
  }

  /** A failure is always reported; `onError` is for whoever else must hear of it. */
  run(work: () => Promise<void>, onError?: (error: unknown) => void): void {
    const running = work()
      .catch((error) => {
        this.#onError(error);
        onError?.(error);
      })
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }

  /** For a failure that the work itself gets past. */
  report(error: unknown): void {
    this.#onError(error);
  }

  /** Starts when all that joined the line before has ended, so that many such tasks cost no more than one. */
  inLine(work: () => Promise<void>): Promise<void> {
    const done = this.#lastInLine.then(work);
    this.#lastInLine = done.catch(() => {});
    return done;
  }

  /** Waits for what is running now. */
  async finished(): Promise<void> {
    await Promise.all(this.#running);
  }
}
