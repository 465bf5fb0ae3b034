const TRIMMED_AT = 0.8;
/** Whatever else is held, receivers need room to read ahead. */
const CACHE_PART_MIN = 0.05;
/** What is remembered of messages that nothing uses stays a sixteenth of a unit, however small. */
const UNIT_BYTES_PER_IDLE_ENTRY = 4096;
const IDLE_ENTRIES_MAX = 32_768;
/** Without units there is no budget to fill. */
const SHARED_TIER_CACHE_BYTES = 32 * 1024 * 1024;

/** A namespace's broker, as far as memory goes. */
export interface CountedBroker {
  readonly cachedBytes: number;
  /** Entities, and what is known of messages apart from their bodies. It takes a walk over them. */
  countIndexBytes(): number;
  trimCache(): void;
}

/** A connection, with its buffers and transactions. */
export interface MemoryHolder {
  readonly heldBytes: number;
}

/** The bytes that a namespace holds, against what its units allow. */
export class MemoryBudget {
  units: number | undefined;
  readonly idleEntries: number;
  readonly holders = new Set<MemoryHolder>();
  /** When it was first found over its budget, if it still is. */
  overBudgetSinceMs: number | undefined;
  readonly #unitBytes: number;
  readonly #broker: () => CountedBroker | undefined;
  #indexBytes = 0;
  #heldBytes = 0;

  constructor(unitBytes: number, broker: () => CountedBroker | undefined) {
    this.#unitBytes = unitBytes;
    this.#broker = broker;
    this.idleEntries = Math.min(unitBytes / UNIT_BYTES_PER_IDLE_ENTRY, IDLE_ENTRIES_MAX);
  }

  get budgetBytes(): number {
    return this.#unitBytes * (this.units ?? Number.POSITIVE_INFINITY);
  }

  get usedBytes(): number {
    return this.#indexBytes + this.#heldBytes + (this.#broker()?.cachedBytes ?? 0);
  }

  /** Messages never take more than they would on one unit, so a backlog costs the same on any number. */
  get cacheBytesMax(): number {
    if (this.units === undefined) return SHARED_TIER_CACHE_BYTES;
    const messageBytes = Math.min(
      this.#unitBytes * TRIMMED_AT,
      this.budgetBytes * TRIMMED_AT - this.#heldBytes,
    );
    return Math.max(messageBytes - this.#indexBytes, this.#unitBytes * CACHE_PART_MIN);
  }

  recount(nowMs: number): void {
    const broker = this.#broker();
    this.#indexBytes = broker?.countIndexBytes() ?? 0;
    this.#heldBytes = 0;
    for (const { heldBytes } of this.holders) this.#heldBytes += heldBytes;
    broker?.trimCache();
    if (this.usedBytes > this.budgetBytes) this.overBudgetSinceMs ??= nowMs;
    else this.overBudgetSinceMs = undefined;
  }
}
