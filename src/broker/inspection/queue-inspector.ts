/** An operator's access to one queue's messages, whatever its status and whoever is receiving. */

import { loadBodies } from "../browsing.ts";
import type { Context } from "../context.ts";
import type { Entity } from "../entity.ts";
import type { MessageQueue } from "../message-queue.ts";
import { sequenceOf } from "../partitions.ts";
import { resubmit } from "../resubmit.ts";
import type { Entry } from "../storage/run.ts";
import type { Table } from "../storage/table.ts";
import {
  type Found,
  findMessages,
  type InspectedMessage,
  inspect,
  type MessageFilter,
  REQUEST_ENTRIES,
  reasonOf,
  stateOf,
} from "./find-messages.ts";
import { isPresent, walk } from "./walk.ts";

/** Reasons are any text, and some senders put an id in each. The rest are counted together. */
const REASONS_MAX = 100;

export interface MessageSearch extends MessageFilter {
  /** Left out, the search begins with the oldest or the newest message. */
  readonly fromSequenceNumber?: number;
  readonly isNewestFirst: boolean;
  readonly count: number;
}

export interface Reasons {
  readonly reasons: { readonly reason: string; readonly count: number }[];
  readonly examined: number;
  readonly next: number | undefined;
}

/** Locked messages are never taken: they belong to their receivers. */
export type Choice = { readonly sequenceNumbers: readonly number[] } | { readonly reason: string };

export class QueueInspector {
  readonly #context: Context;
  readonly #entity: Entity;
  readonly #queue: MessageQueue;
  readonly #table: Table;

  constructor(context: Context, entity: Entity, queue: MessageQueue) {
    this.#context = context;
    this.#entity = entity;
    this.#queue = queue;
    this.#table = queue.table;
  }

  find({ fromSequenceNumber, isNewestFirst, ...search }: MessageSearch): Promise<Found> {
    const end = this.#entity.main.table.nextSequence;
    const start = isNewestFirst ? end : 0;
    const from =
      fromSequenceNumber === undefined ? start : (sequenceOf(this.#entity, fromSequenceNumber) ?? end);
    return findMessages(this.#context, this.#table, { ...search, from, isBackwards: isNewestFirst });
  }

  async get(sequenceNumber: number): Promise<InspectedMessage | undefined> {
    const { journal } = this.#context;
    await journal.committed();
    return journal.read(async (view) => {
      const [entry] = await this.#table.find(view, [sequenceNumber]);
      if (entry) await loadBodies(this.#context, [entry]);
      return entry && isPresent(entry) ? inspect(entry, true) : undefined;
    });
  }

  async countReasons(from: number): Promise<Reasons> {
    const counts = new Map<string, number>();
    let examined = 0;
    const next = await walk(this.#context, this.#table, { from, isBackwards: false }, async (entries) => {
      for (const reason of entries.map(reasonOf)) {
        if (counts.size < REASONS_MAX || counts.has(reason))
          counts.set(reason, (counts.get(reason) ?? 0) + 1);
      }
      examined += entries.length;
      return { count: entries.length, isLast: examined >= REQUEST_ENTRIES };
    });
    return { reasons: [...counts].map(([reason, count]) => ({ reason, count })), examined, next };
  }

  delete(choice: Choice): Promise<number> {
    return this.#take(choice, (entries) => {
      for (const entry of entries) this.#queue.discard(entry);
    });
  }

  /** For a dead-letter queue only. */
  resubmit(choice: Choice): Promise<number> {
    return this.#take(choice, (entries) => resubmit(this.#entity, entries, this.#context.clock.now()));
  }

  async #take(choice: Choice, take: (entries: readonly Entry[]) => void): Promise<number> {
    const { journal } = this.#context;
    let takenCount = 0;
    const takeFree = (entries: readonly Entry[]) => {
      this.#entity.checkOpen();
      const free = entries.filter((entry) => isPresent(entry) && stateOf(entry) !== "locked");
      take(free);
      takenCount += free.length;
    };

    if ("sequenceNumbers" in choice) {
      await journal.committed();
      await journal.read(async (view) => {
        const found = await this.#table.find(view, [...new Set(choice.sequenceNumbers)]);
        takeFree(found.filter((entry) => entry !== undefined));
      });
    } else {
      // A resubmitted message that fails again comes back under a later number, and is left alone.
      const end = this.#entity.main.table.nextSequence;
      await walk(this.#context, this.#table, { from: 0, isBackwards: false }, async (entries) => {
        takeFree(entries.filter((entry) => entry.sequence < end && reasonOf(entry) === choice.reason));
        await journal.committed();
        return { count: entries.length, isLast: entries.some(({ sequence }) => sequence >= end) };
      });
    }
    await journal.committed();
    return takenCount;
  }
}
