import { setImmediate as nextTurn } from "node:timers/promises";
import { type BuswayError, toBuswayError } from "../errors/busway-error.ts";
import { FactsOfMessage } from "../message/message-facts.ts";
import type { Selector } from "../rules/selector/selector.ts";
import { collect, loadBodies, withinBytes } from "./browsing.ts";
import type { Context } from "./context.ts";
import { Delivery, storedMessage } from "./delivery.ts";
import type { Consumer, Receiver } from "./dispatcher.ts";
import { Lock } from "./locks.ts";
import type { MessageQueue, QueueWatcher } from "./message-queue.ts";
import { EntryState } from "./storage/entry.ts";
import { keys } from "./storage/keys.ts";
import type { Entry } from "./storage/run.ts";
import type { View } from "./storage/view.ts";
import { BROWSING_TAGS } from "./tags.ts";

const STEP_ENTRIES = 256;
const STEP_BYTES = 1024 * 1024;

export interface ScanOptions {
  readonly selector: Selector | undefined;
  /** The consumer gets copies, of locked messages too, and the queue stays as it is. */
  readonly isBrowsing: boolean;
}

/** Serves a consumer that selects or browses. It walks the queue by itself, so other receivers pay nothing. */
export class Scan implements Receiver, QueueWatcher {
  readonly #context: Context;
  readonly #queue: MessageQueue;
  readonly #consumer: Consumer;
  readonly #options: ScanOptions;
  /** The first sequence that may be worth a look; Infinity when it has seen all. */
  #unseenFrom = 0;
  /** A browser never goes back before this, or it would show a message twice. */
  #browsedBelow = 0;
  #isStepping = false;
  #isClosed = false;

  constructor(context: Context, queue: MessageQueue, consumer: Consumer, options: ScanOptions) {
    this.#context = context;
    this.#queue = queue;
    this.#consumer = consumer;
    this.#options = options;
    queue.watchers ??= new Set();
    queue.watchers.add(this);
  }

  wake(): void {
    if (this.#isClosed || this.#isStepping) return;
    if (this.#unseenFrom === Infinity) {
      if (this.#consumer.isDraining) this.#consumer.onExhausted();
    } else if (this.#consumer.wants()) {
      this.#isStepping = true;
      this.#context.background.run(
        () => this.#step(),
        (error) => this.onClosed(toBuswayError(error)),
      );
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#queue.touch(this.#context.clock.now());
    this.#queue.watchers?.delete(this);
  }

  onPublished(firstSequence: number): void {
    this.#markUnseen(firstSequence);
    this.wake();
  }

  onReturned(entry: Entry): void {
    const isUnwanted = this.#options.isBrowsing || (entry.envelope.block.content && !this.#isSelected(entry));
    if (!isUnwanted) this.onPublished(entry.sequence);
  }

  onClosed(error: BuswayError): void {
    if (this.#isClosed) return;
    this.close();
    this.#consumer.onClosed(error);
  }

  #markUnseen(sequence: number): void {
    this.#unseenFrom = Math.min(this.#unseenFrom, sequence);
  }

  async #step(): Promise<void> {
    const { journal } = this.#context;
    // A turn for each step, so that a long stretch of unselected messages cannot hold up other clients.
    await nextTurn();
    const from = Math.max(this.#unseenFrom, this.#browsedBelow);
    this.#unseenFrom = Infinity;
    const wasDraining = this.#consumer.isDraining;
    await journal.committed();
    const isAtEnd = await journal.read((view) => this.#offerFrom(view, from));
    this.#isStepping = false;
    // A drain covers what was there when it was asked for, or on a busy queue it would never end.
    if (isAtEnd && wasDraining && !this.#isClosed) this.#consumer.onExhausted();
    this.wake();
  }

  /** Tells whether it reached the end of the queue. */
  async #offerFrom(view: View, from: number): Promise<boolean> {
    const { table } = this.#queue;
    const range = { from, count: STEP_ENTRIES };
    const found = await collect(view, table, keys.activeRuns(table.id), range, (one) =>
      this.#isAvailable(one),
    );
    const entries = withinBytes(found, STEP_BYTES);
    await loadBodies(this.#context, entries);
    let next = from;
    for (const entry of entries) {
      if (this.#isClosed || !this.#consumer.wants()) break;
      if (this.#isAvailable(entry) && this.#isSelected(entry)) {
        if (this.#consumer.gate?.admitsNext() === false) break;
        this.#consumer.deliver(this.#take(entry));
      }
      next = entry.sequence + 1;
    }
    if (this.#options.isBrowsing) this.#browsedBelow = next;
    const isAtEnd = found.length < STEP_ENTRIES && (found.at(-1)?.sequence ?? -1) < next;
    if (!isAtEnd) this.#markUnseen(next);
    return isAtEnd;
  }

  #isAvailable(entry: Entry): boolean {
    if (entry.state !== EntryState.active) return false;
    if (this.#queue.isExpired(entry, this.#context.clock.now())) return false;
    return this.#options.isBrowsing || !(entry.hold instanceof Lock);
  }

  #isSelected({ envelope }: Entry): boolean {
    return this.#options.selector?.({ facts: new FactsOfMessage(storedMessage(envelope), envelope) }) ?? true;
  }

  #take(entry: Entry): Delivery {
    if (this.#options.isBrowsing) return new Delivery(entry, undefined, BROWSING_TAGS);
    return this.#queue.handOut(entry, this.#consumer.mode, this.#context.clock.now(), undefined);
  }
}
