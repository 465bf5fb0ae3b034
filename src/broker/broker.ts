import { randomFillSync } from "node:crypto";
import type { BuswayError } from "../errors/busway-error.ts";
import { messagingErrors } from "../errors/messaging.ts";
import type { Log } from "../log.ts";
import type { NamespaceMetrics } from "../metrics/namespace-metrics.ts";
import type { NamespaceDescription } from "../resources/descriptions.ts";
import type { Address } from "../resources/paths.ts";
import { Quotas } from "../resources/quotas/quotas.ts";
import type { Keyspace } from "../store/store.ts";
import { type Clock, systemClock } from "../time/clock.ts";
import { Background } from "./background.ts";
import { Catalog } from "./catalog.ts";
import type { Context } from "./context.ts";
import type { Administration, Messaging } from "./contract.ts";
import { Deadlines } from "./deadlines.ts";
import { DueWork } from "./due-work.ts";
import { Duplicates } from "./duplicates.ts";
import { Endpoint } from "./endpoint.ts";
import { Entities } from "./entities.ts";
import type { Entity } from "./entity.ts";
import { Inspector } from "./inspection/inspector.ts";
import { resumeBacklogs } from "./meter.ts";
import { Publisher } from "./publisher.ts";
import { noteUses, type QuotaUses, quotaUsesOf } from "./quota-uses.ts";
import { Randomness } from "./randomness.ts";
import { Requests } from "./requests.ts";
import { Sender } from "./sender.ts";
import { SessionLister } from "./session-state.ts";
import type { CommitCallback } from "./storage/journal.ts";
import { type Budgets, Storage } from "./storage/storage.ts";
import { Faults } from "./testing/faults.ts";
import { History } from "./testing/history.ts";
import { lockEndsBy } from "./testing/lock-ends.ts";
import { reset } from "./testing/reset.ts";
import { Transaction } from "./transaction.ts";

/** Past this much gathered for the next commit, senders are ahead of the disk. */
const SATURATED_BYTES = 16 * 1024 * 1024;
/** What these take of the heap, an entry with its envelope and a lock. */
const ENTRY_BYTES = 256;
const ENTITY_BYTES = 3 * 1024;

export interface TestingSettings {
  readonly isClockManual: boolean;
  readonly hasFaults: boolean;
  readonly hasTrace: boolean;
}

export interface BrokerOptions {
  readonly keyspace: Keyspace;
  readonly clock: Clock;
  readonly realClock?: Clock;
  readonly fillRandom?: (buffer: Buffer) => void;
  readonly budgets?: Budgets;
  readonly metrics?: NamespaceMetrics;
  readonly testing?: TestingSettings;
  readonly log: Log;
  /** Left out, they are those that the namespace has at the start. */
  readonly quotas?: Quotas;
  namespace(): NamespaceDescription;
  /** A commit failed. This broker now refuses everything, and a new one must be opened. */
  onFailure(error: BuswayError): void;
  /** An entity's keys may have changed, and whatever they opened must be checked again. */
  onKeysChanged?(): void;
}

/** One namespace's messaging. It knows no socket and no disk. */
export class Broker {
  readonly admin: Administration;
  readonly messaging: Messaging;
  readonly inspector: Inspector;
  readonly quotas: Quotas;
  readonly #options: BrokerOptions;
  readonly #context: Context;
  readonly #entities: Entities;
  readonly #publisher: Publisher;
  readonly #dueWork: DueWork;
  readonly #sessionLister = new SessionLister();
  readonly #stopWatchingQuotas: () => void;
  #settling: Promise<void> | undefined;
  #stoppedBy: BuswayError | undefined;

  private constructor(options: BrokerOptions) {
    const { keyspace, clock, budgets, realClock = systemClock, fillRandom = randomFillSync } = options;
    const background = new Background((error) => this.#report(error));
    const randomness = new Randomness(fillRandom);
    const onFailure = (error: BuswayError) => this.#fail(error);
    const storage = new Storage({ keyspace, realClock, background, randomness, budgets, onFailure });
    const deadlines = new Deadlines(clock, () => this.settled());
    const context = {
      clock,
      realClock,
      quotas: options.quotas ?? new Quotas(options.namespace()),
      storage,
      journal: storage.journal,
      deadlines,
      background,
      randomness,
      metrics: options.metrics,
      faults: options.testing?.hasFaults ? new Faults(clock, realClock) : undefined,
      history: options.testing?.hasTrace ? new History(clock, storage.bodies) : undefined,
      showLockEnd: options.testing?.isClockManual ? lockEndsBy(realClock) : undefined,
      tier: () => options.namespace().tier,
    };
    const duplicates = new Duplicates(context);
    this.#options = options;
    this.#context = context;
    this.#entities = new Entities(context, duplicates, () => options.onKeysChanged?.());
    this.#publisher = new Publisher(context, duplicates);
    this.#dueWork = new DueWork(context, duplicates, (tableId) => this.#entities.ofTable(tableId));
    this.quotas = context.quotas;
    this.#stopWatchingQuotas = this.quotas.watch(() => {
      for (const entity of this.#entities.all()) entity.refit();
      noteUses(this.quotas, this.quotaUses());
    });
    this.admin = new Catalog(context, this.#entities);
    this.inspector = new Inspector(context, this.#entities);
    this.messaging = new Requests(context, this);
  }

  /** Reads the entities, their rules and their counts, and no message. */
  static async open(options: BrokerOptions): Promise<Broker> {
    const broker = new Broker(options);
    const { journal, storage } = broker.#context;
    try {
      await journal.read(async (view) => {
        await storage.bodies.recover(view);
        await broker.#entities.restore(view);
        await broker.#dueWork.restore(view);
      });
    } catch (error) {
      broker.#stop(messagingErrors.stopping());
      journal.stop(messagingErrors.stopping());
      throw error;
    }
    if (options.metrics) resumeBacklogs(options.metrics, broker.#entities.all());
    noteUses(broker.quotas, broker.quotaUses());
    return broker;
  }

  get faults(): Faults | undefined {
    return this.#context.faults;
  }

  get history(): History | undefined {
    return this.#context.history;
  }

  get isSaturated(): boolean {
    return this.#context.journal.gatheredBytes > SATURATED_BYTES;
  }

  get cachedBytes(): number {
    return this.#context.storage.bodies.cache.bytes;
  }

  countIndexBytes(): number {
    return this.#context.storage.runs.countWeight() * ENTRY_BYTES + this.#entities.count * ENTITY_BYTES;
  }

  trimCache(): void {
    this.#context.storage.bodies.cache.trim();
  }

  quotaUses(): QuotaUses {
    return quotaUsesOf(this.#entities, this.#context.storage);
  }

  sender(address: Address, viaEntity?: Entity): Sender {
    const target = this.#entityAt(address);
    if (target.topic || address.subqueue !== "main") throw messagingErrors.notSendable(target.path);
    const via = viaEntity?.topLevel === target ? undefined : viaEntity?.topLevel;
    if (via) this.#checkTier("Transfers between entities");
    else if (!target.settings.canSend) throw messagingErrors.sendDisabled(target.path);
    return new Sender(this.#context, this.#publisher, { target, via });
  }

  endpoint(address: Address): Endpoint {
    const entity = this.#entityAt(address);
    if (entity.fanout && address.subqueue !== "main") throw messagingErrors.notReceivable(entity.path);
    return new Endpoint(this.#context, entity, address.subqueue, this.#sessionLister);
  }

  /** The queue or topic that a request for this path is counted under, if there is one. */
  meteredName(path: string): string | undefined {
    return this.#entities.find(path)?.topLevel.path;
  }

  beginTransaction(): Transaction {
    this.#checkTier("Transactions");
    return new Transaction(this.#context, this.#publisher);
  }

  /** Removes all messages, session states, remembered ids, faults and history. Receivers stay attached. */
  reset(): Promise<void> {
    return reset(this.#context, this.#entities);
  }

  /** Calls back once all that has been done so far is durable, or has failed. */
  afterCommit(callback: CommitCallback): void {
    this.#context.journal.afterCommit(callback);
  }

  committed(): Promise<void> {
    return this.#context.journal.committed();
  }

  /** Resolves when no work is under way and all is durable. */
  settled(): Promise<void> {
    this.#settling ??= this.#settle().finally(() => {
      this.#settling = undefined;
    });
    return this.#settling;
  }

  /** Commits and answers what is pending. All that comes later is refused, and is not stored. */
  async finishCommits(): Promise<void> {
    this.#stoppedBy ??= messagingErrors.stopping();
    this.#endTesting(this.#stoppedBy);
    await this.#context.journal.commitLast(this.#stoppedBy);
  }

  /** Finishes the commits, and closes the links. */
  async close(): Promise<void> {
    await this.finishCommits();
    this.#stop(messagingErrors.stopping());
    await this.#context.background.finished();
  }

  async #settle(): Promise<void> {
    const { journal, background } = this.#context;
    do {
      await background.finished();
      await new Promise((resolve) => journal.afterCommit(resolve));
    } while (!background.isIdle || !journal.isIdle);
  }

  #entityAt(address: Address): Entity {
    if (this.#stoppedBy) throw this.#stoppedBy;
    return this.#entities.get(address.entity);
  }

  #checkTier(feature: string): void {
    const { tier } = this.#options.namespace();
    if (tier === "Basic") throw messagingErrors.notInTier(feature, tier);
  }

  #stop(error: BuswayError): void {
    this.#stoppedBy ??= error;
    this.#stopWatchingQuotas();
    this.#context.deadlines.stop();
    this.#entities.closeAll(error);
    this.#endTesting(error);
  }

  /** Ends every wait, and every request that a fault holds. */
  #endTesting(error: BuswayError): void {
    this.faults?.close();
    this.history?.close(error);
  }

  #fail(error: BuswayError): void {
    const wasStopped = this.#stoppedBy !== undefined;
    this.#stop(error);
    if (!wasStopped) this.#options.onFailure(error);
  }

  #report(error: unknown): void {
    // Stopping cuts work short by refusing its next read or commit.
    if (this.#stoppedBy) return;
    this.#options.log.error(
      { namespace: this.#options.namespace().name, err: error },
      "Background work failed.",
    );
  }
}
