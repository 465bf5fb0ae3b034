import type { BuswayError } from "../errors/busway-error.ts";
import { messagingErrors } from "../errors/messaging.ts";
import type { EntityDescription } from "../resources/descriptions.ts";
import { entityPath, type Subqueue } from "../resources/paths.ts";
import { RuleSet } from "../rules/rule-set.ts";
import type { Context } from "./context.ts";
import type { RuleInfo } from "./contract.ts";
import { MessageQueue, type QueueOwner } from "./message-queue.ts";
import { Meter } from "./meter.ts";
import { type Settings, settingsOf } from "./settings.ts";
import { entityFull } from "./size-refusals.ts";
import { Table } from "./storage/table.ts";

/** An entity's tables are numbered from its id times this, in the order of `SUBQUEUES`. */
export const TABLES_PER_ENTITY = 4;
export const SUBQUEUES: readonly Subqueue[] = ["main", "deadLetter", "transferDeadLetter"];

/** What is stored of an entity, as JSON. */
export interface EntityRecord {
  readonly description: EntityDescription;
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
  readonly revision: number;
  /** It is gone for clients, and its messages are being removed. */
  readonly isDeleted?: true;
}

/** What a topic has beyond other entities. */
export interface Fanout {
  /** By the key of their names. */
  readonly subscriptions: Map<string, Entity>;
  readonly rules: RuleSet<Entity>;
  readonly filterCounts: { sql: number; correlation: number };
  /** Those that may have reached the topic's size limit. */
  readonly large: Set<Entity>;
}

/** A queue, topic or subscription. A topic's main queue holds only its scheduled messages. */
export class Entity implements QueueOwner {
  /** Never reused, so that nothing stored for a deleted entity can pass for a new one's. */
  readonly id: number;
  readonly path: string;
  /** A subscription's topic. */
  readonly topic: Entity | undefined;
  readonly fanout: Fanout | undefined;
  /** A subscription's rules, by the key of their names. */
  readonly rules = new Map<string, RuleInfo>();
  /** The links that send to it or manage it, to be told when it goes. */
  readonly dependants = new Set<(error: BuswayError) => void>();
  readonly main: MessageQueue;
  readonly meter: Meter;
  record: EntityRecord;
  settings: Settings;
  /** Of a topic, those of all its subscriptions. */
  receiverCount = 0;
  /** Why it can no longer be used: it was deleted, or the broker has stopped. */
  closedBy: BuswayError | undefined;
  readonly #context: Context;
  /** Each is made when first needed, since most entities never dead-letter. */
  readonly #queues = new Map<Subqueue, MessageQueue>();

  constructor(context: Context, id: number, record: EntityRecord, topic: Entity | undefined) {
    this.#context = context;
    this.id = id;
    this.path = entityPath(record.description);
    this.topic = topic;
    this.record = record;
    this.settings = settingsOf(record.description, context.quotas);
    this.meter = new Meter(context, this);
    this.main = this.queue("main");
    if (record.description.kind !== "topic") return;
    this.fanout = {
      subscriptions: new Map(),
      rules: new RuleSet({ newUuid: () => context.randomness.uuid() }),
      filterCounts: { sql: 0, correlation: 0 },
      large: new Set(),
    };
  }

  /** The queue or topic that it is, or belongs to. */
  get topLevel(): Entity {
    return this.topic ?? this;
  }

  /** How many filters each message that is sent to it meets. */
  get filterCount(): number {
    return this.fanout ? this.fanout.filterCounts.sql + this.fanout.filterCounts.correlation : 0;
  }

  get queues(): MessageQueue[] {
    return [...this.#queues.values()];
  }

  /** Of its own messages, dead letters and session states. */
  get bytes(): number {
    let bytes = 0;
    for (const { table } of this.#queues.values()) bytes += table.bytes;
    return bytes;
  }

  queue(subqueue: Subqueue): MessageQueue {
    const existing = this.#queues.get(subqueue);
    if (existing) return existing;
    const hasSessions = subqueue === "main" && this.settings.requiresSession;
    const table = new Table(this.#context.storage, {
      id: this.id * TABLES_PER_ENTITY + SUBQUEUES.indexOf(subqueue),
      hasSessions,
      meter: this.meter,
      expiresByItself: subqueue === "main" && !hasSessions,
    });
    const queue = new MessageQueue(this.#context, this, subqueue, table);
    this.#queues.set(subqueue, queue);
    return queue;
  }

  /** Call when its description or the namespace's quotas have changed. */
  refit(): void {
    this.settings = settingsOf(this.record.description, this.#context.quotas);
    for (const subscription of this.fanout?.subscriptions.values() ?? [])
      this.fanout?.large.add(subscription);
  }

  touch(nowMs: number): void {
    this.main.table.accessedAtMs = nowMs;
    if (this.topic) this.topic.main.table.accessedAtMs = nowMs;
  }

  checkOpen(): void {
    if (this.closedBy) throw this.closedBy;
  }

  forwardTargetOf(subqueue: Subqueue): string | undefined {
    if (subqueue === "transferDeadLetter") return undefined;
    return subqueue === "main" ? this.settings.forwardTo : this.settings.forwardDeadLettersTo;
  }

  receiveRefusal(subqueue: Subqueue): BuswayError | undefined {
    if (this.closedBy) return this.closedBy;
    if (this.fanout) return messagingErrors.notReceivable(this.path);
    if (!this.settings.canReceive) return messagingErrors.receiveDisabled(this.path);
    return this.forwardTargetOf(subqueue) === undefined ? undefined : messagingErrors.forwardingEnabled();
  }

  /** A body that several subscriptions hold is stored once, so a topic is full when one of them is. */
  sendRefusal(addedBytes: number): BuswayError | undefined {
    if (this.closedBy) return this.closedBy;
    if (!this.settings.canSend) return messagingErrors.sendDisabled(this.path);
    const { bytesMax } = this.settings;
    const bytes = this.bytes + (this.fanout ? largestBytes(this.fanout.large, bytesMax) : 0);
    const { quotas } = this.#context;
    if (quotas.gauges.entitySize.admits(bytes + addedBytes, this.path, bytesMax)) return undefined;
    return entityFull(quotas, this, bytes, addedBytes);
  }

  close(error: BuswayError): void {
    this.closedBy ??= error;
    for (const queue of this.queues) queue.close(error);
    for (const onClosed of [...this.dependants]) onClosed(error);
  }
}

/** Only a subscription past half of the limit is looked at on each send. */
export function isLarge(subscription: Entity, bytesMax: number): boolean {
  return subscription.bytes * 2 >= bytesMax;
}

function largestBytes(large: Set<Entity>, bytesMax: number): number {
  let largest = 0;
  for (const subscription of large) {
    if (subscription.closedBy || !isLarge(subscription, bytesMax)) large.delete(subscription);
    else largest = Math.max(largest, subscription.bytes);
  }
  return largest;
}
