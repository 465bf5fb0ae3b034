/** Keeps one transaction in flight. Commits that arrive meanwhile share the next one, and its sync. */
export class GroupCommit<Write> {
  readonly #transact: (writes: readonly Write[]) => Promise<void>;
  #inFlight: Promise<void> | undefined;
  #next: Group<Write> | undefined;

  constructor(transact: (writes: readonly Write[]) => Promise<void>) {
    this.#transact = transact;
  }

  commit(writes: readonly Write[]): Promise<void> {
    if (!this.#inFlight) return this.#start(writes);
    this.#next ??= newGroup();
    for (const write of writes) this.#next.writes.push(write);
    return this.#next.committed;
  }

  /** Resolves when nothing is in flight, whatever the outcomes. */
  async idle(): Promise<void> {
    while (this.#inFlight) await this.#inFlight;
  }

  #start(writes: readonly Write[]): Promise<void> {
    const committed = this.#transact(writes);
    this.#inFlight = committed.then(this.#startNext, this.#startNext);
    return committed;
  }

  readonly #startNext = (): void => {
    const group = this.#next;
    this.#inFlight = undefined;
    this.#next = undefined;
    group?.follow(this.#start(group.writes));
  };
}

interface Group<Write> {
  readonly writes: Write[];
  readonly committed: Promise<void>;
  follow(transaction: Promise<void>): void;
}

function newGroup<Write>(): Group<Write> {
  let follow: Group<Write>["follow"] = () => {};
  const committed = new Promise<void>((resolve) => {
    follow = resolve;
  });
  return { writes: [], committed, follow };
}
