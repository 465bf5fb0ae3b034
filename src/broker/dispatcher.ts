import { type BuswayError, toBuswayError } from "../errors/busway-error.ts";
import type { Context } from "./context.ts";
import type { ReceiveMode } from "./contract.ts";
import type { Delivery } from "./delivery.ts";
import type { LockGroup } from "./locks.ts";
import { Lane } from "./storage/lane.ts";
import type { Entry } from "./storage/run.ts";
import type { Table } from "./storage/table.ts";

/** Is asked when a message is ready for its consumer. After a refusal the consumer wants none until it wakes. */
export interface Gate {
  admitsNext(): boolean;
}

/** Whoever takes messages: a link, one HTTP request, or the forwarder. */
export interface Consumer {
  readonly mode: ReceiveMode;
  /** It wants to hear, through `onExhausted`, when nothing more is available. */
  readonly isDraining: boolean;
  /** It is the broker's own, so it does not keep an idle entity from being deleted. */
  readonly isInternal?: true;
  readonly gate?: Gate;
  /** Once this is false, the consumer is passed over until it wakes its receiver. */
  wants(): boolean;
  /** A message that was deleted as it was taken may be passed on only after the next commit. */
  deliver(delivery: Delivery): void;
  onExhausted(): void;
  onClosed(error: BuswayError): void;
}

export interface Receiver {
  wake(): void;
  close(): void;
}

/** What a dispatcher needs of its queue. */
export interface DispatchedQueue {
  readonly table: Table;
  /** A client has asked it for messages. */
  touch(nowMs: number): void;
  isExpired(entry: Entry, nowMs: number): boolean;
  expire(entry: Entry): void;
  handOut(entry: Entry, mode: ReceiveMode, nowMs: number, group: LockGroup | undefined): Delivery;
}

/** Hands one lane's messages to its consumers, one each in turn. */
export class Dispatcher {
  readonly #context: Context;
  readonly #queue: DispatchedQueue;
  readonly #session: (LockGroup & { readonly id: string }) | undefined;
  readonly #consumers = new Set<Consumer>();
  readonly #draining = new Set<Consumer>();
  /** The consumers that wanted messages when last asked, in the order of their turns. */
  readonly #ready: Consumer[] = [];
  #turn = 0;
  #lane: Lane | undefined;
  #isDispatching = false;
  #isLoading = false;
  /** One expired message takes with it all that its session held at that moment. */
  #expiredBelow = 0;

  constructor(context: Context, queue: DispatchedQueue, session?: LockGroup & { readonly id: string }) {
    this.#context = context;
    this.#queue = queue;
    this.#session = session;
  }

  get hasWaitingConsumer(): boolean {
    return this.#ready.some((consumer) => !consumer.isInternal && consumer.wants());
  }

  add(consumer: Consumer): Receiver {
    this.#consumers.add(consumer);
    this.#lane ??= new Lane({
      journal: this.#context.journal,
      background: this.#context.background,
      table: this.#queue.table,
      sessionId: this.#session?.id,
      onPaged: () => this.dispatch(),
      onError: (error) => this.closeAll(toBuswayError(error)),
    });
    return { wake: () => this.#wake(consumer), close: () => this.#remove(consumer) };
  }

  offer(entry: Entry): void {
    this.#lane?.offer(entry);
  }

  giveBack(entry: Entry): void {
    if (this.#lane) this.#lane.giveBack(entry);
    else entry.setHold(undefined);
  }

  closeAll(error: BuswayError): void {
    const consumers = [...this.#consumers];
    for (const consumer of consumers) this.#remove(consumer);
    for (const consumer of consumers) consumer.onClosed(error);
  }

  dispatch(): void {
    const lane = this.#lane;
    if (!lane || this.#isDispatching || this.#isLoading) return;
    this.#isDispatching = true;
    try {
      this.#handOutAll(lane);
    } finally {
      this.#isDispatching = false;
    }
    if (this.#draining.size === 0 || lane !== this.#lane || lane.head() || lane.isPaging) return;
    for (const consumer of [...this.#draining]) {
      if (consumer.isDraining) consumer.onExhausted();
      if (!consumer.isDraining) this.#draining.delete(consumer);
    }
  }

  #handOutAll(lane: Lane): void {
    const queue = this.#queue;
    const nowMs = this.#context.clock.now();
    let consumer = this.#nextConsumer();
    // Asking is a use of the entity, even when there is nothing to hand out.
    if (consumer && !consumer.isInternal) queue.touch(nowMs);
    for (; consumer; consumer = this.#nextConsumer()) {
      const entry = lane.head();
      if (!entry) return;
      const isExpired = queue.isExpired(entry, nowMs);
      if (isExpired || entry.sequence < this.#expiredBelow) {
        if (this.#session && entry.sequence >= this.#expiredBelow)
          this.#expiredBelow = queue.table.nextSequence;
        lane.shift();
        queue.expire(entry);
      } else if (entry.envelope.block.content) {
        if (consumer.gate && !consumer.gate.admitsNext()) continue;
        lane.shift();
        this.#turn++;
        consumer.deliver(queue.handOut(entry, consumer.mode, nowMs, this.#session));
      } else {
        this.#load(lane, entry);
        return;
      }
    }
  }

  #nextConsumer(): Consumer | undefined {
    for (;;) {
      if (this.#turn >= this.#ready.length) this.#turn = 0;
      const consumer = this.#ready[this.#turn];
      if (!consumer || consumer.wants()) return consumer;
      this.#ready.splice(this.#turn, 1);
    }
  }

  #load(lane: Lane, head: Entry): void {
    const { background, storage } = this.#context;
    this.#isLoading = true;
    const load = async () => {
      try {
        await storage.bodies.cache.load(lane.upcomingBlocks(head));
      } finally {
        this.#isLoading = false;
      }
      this.dispatch();
    };
    background.run(load, (error) => this.closeAll(toBuswayError(error)));
  }

  #wake(consumer: Consumer): void {
    if (!this.#consumers.has(consumer)) return;
    if (consumer.isDraining) this.#draining.add(consumer);
    // It joins just behind the one whose turn it is, so it waits for all that were waiting before it.
    if (!this.#ready.includes(consumer)) this.#ready.splice(this.#turn++, 0, consumer);
    this.dispatch();
  }

  #remove(consumer: Consumer): void {
    if (!this.#consumers.delete(consumer)) return;
    if (!consumer.isInternal) this.#queue.touch(this.#context.clock.now());
    this.#draining.delete(consumer);
    const at = this.#ready.indexOf(consumer);
    if (at >= 0) this.#ready.splice(at, 1);
    if (at >= 0 && at < this.#turn) this.#turn--;
    if (this.#consumers.size > 0) return;
    this.#lane?.close();
    this.#lane = undefined;
    this.#context.storage.sweepSoon();
  }
}
