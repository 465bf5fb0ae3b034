/** The work that a namespace does for no one request, kept track of so that it can be waited for. */
export class Background {
  readonly #running = new Set<Promise<void>>();
  readonly #onError: (error: unknown) => void;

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

  /** Waits for what is running now. */
  async finished(): Promise<void> {
    await Promise.all(this.#running);
  }
}
