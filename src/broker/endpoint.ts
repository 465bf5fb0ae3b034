import { messagingErrors } from "../errors/messaging.ts";
import { quotaErrors } from "../errors/quotas.ts";
import { checkNamedSession } from "../message/message-limits.ts";
import type { Subqueue } from "../resources/paths.ts";
import { peek, prepareCancel, receiveDeferred, type Selection, takeOldest } from "./browsing.ts";
import type { Context } from "./context.ts";
import type { ReceiveMode, Settlement } from "./contract.ts";
import type { Delivery } from "./delivery.ts";
import type { Consumer, Receiver } from "./dispatcher.ts";
import type { Entity } from "./entity.ts";
import type { HeldSession } from "./held-session.ts";
import type { Lock } from "./locks.ts";
import type { MessageQueue } from "./message-queue.ts";
import { sequenceOf } from "./partitions.ts";
import { Scan, type ScanOptions } from "./scan.ts";
import {
  getSessionState,
  prepareSessionState,
  type SessionLister,
  type SessionListing,
} from "./session-state.ts";
import type { SessionRequest, Sessions } from "./sessions.ts";
import type { Step, Transaction } from "./transaction.ts";

/** Who asks, for the session that a request names: only its holder may use it. */
export interface SessionClaim {
  readonly sessionId: string | undefined;
  readonly owner: object;
}

/** All that a client can do, but send, at one address: an entity's main queue or a dead-letter queue. */
export class Endpoint {
  readonly entity: Entity;
  readonly #context: Context;
  readonly #queue: MessageQueue;
  readonly #lister: SessionLister;

  constructor(context: Context, entity: Entity, subqueue: Subqueue, lister: SessionLister) {
    this.entity = entity;
    this.#context = context;
    this.#queue = entity.queue(subqueue);
    this.#lister = lister;
  }

  /** Counts a link or a waiting request against the quota. Returns what to call, once, when it has ended. */
  admitReceiver(): () => void {
    const { quotas } = this.#context;
    const { topLevel } = this.entity;
    const { receiverCount, path } = topLevel;
    if (!quotas.gauges.receivers.admits(receiverCount + 1, path)) {
      throw quotas.refusal("receivers", { use: receiverCount, subject: path }, quotaErrors.receivers(path));
    }
    topLevel.receiverCount++;
    return () => topLevel.receiverCount--;
  }

  receive(consumer: Consumer): Receiver {
    this.#checkReceivable();
    if (this.#queue.sessions) throw messagingErrors.sessionRequired();
    return this.#queue.dispatcher.add(consumer);
  }

  /** For a consumer that selects or browses. Like a peek, browsing needs no session. */
  scan(consumer: Consumer, options: ScanOptions): Receiver {
    this.#checkReceivable();
    if (this.#queue.sessions && !options.isBrowsing) throw messagingErrors.sessionRequired();
    return new Scan(this.#context, this.#queue, consumer, options);
  }

  hasExpired({ entry }: Lock): boolean {
    return entry !== undefined && this.#queue.isExpired(entry, this.#context.clock.now());
  }

  async acceptSession(request: SessionRequest): Promise<HeldSession> {
    this.#checkReceivable();
    return this.#sessions.accept(request);
  }

  renewSession(claim: SessionClaim): number {
    const session = this.#held(claim);
    this.#queue.faults?.checkRenewal(session);
    return session.renew();
  }

  async getSessionState(claim: SessionClaim): Promise<Buffer | null> {
    return getSessionState(this.#context, this.entity, this.#held(claim).id);
  }

  async setSessionState(claim: SessionClaim, state: Buffer | null, transaction?: Transaction): Promise<void> {
    const { id } = this.#held(claim);
    const step: Step = async (view) => {
      const write = await prepareSessionState(this.#context, view, this.entity, id, state);
      this.#held(claim);
      return write;
    };
    await this.#perform(step, state?.length ?? 0, transaction);
  }

  async listSessions(listing: SessionListing): Promise<string[]> {
    this.#use();
    if (!this.#queue.sessions) throw messagingErrors.sessionsNotEnabled();
    return this.#lister.list(this.#context, this.entity, listing);
  }

  async peek(request: { fromSequenceNumber: number; count: number; sessionId: string | undefined }) {
    this.#use();
    if (!this.entity.settings.canReceive) throw messagingErrors.receiveDisabled(this.entity.path);
    checkNamedSession(this.#context.quotas, request.sessionId);
    const from = sequenceOf(this.entity, request.fromSequenceNumber);
    return from === undefined ? [] : peek(this.#context, this.#queue, { ...request, from });
  }

  async receiveDeferred(
    sequenceNumbers: readonly number[],
    mode: ReceiveMode,
    claim: SessionClaim,
  ): Promise<Delivery[]> {
    const session = () => {
      this.#checkReceivable();
      if (!this.#queue.sessions) return undefined;
      if (claim.sessionId === undefined) throw messagingErrors.sessionRequired();
      return this.#held(claim);
    };
    session();
    return receiveDeferred(this.#context, this.#queue, { sequenceNumbers, mode, session });
  }

  /** Outside a transaction it takes effect at once, and is durable after the next commit. */
  settle(lock: Lock, settlement: Settlement, transaction?: Transaction): void {
    this.#queue.faults?.checkLocks(settlement.kind, [lock]);
    if (transaction) transaction.settle(this.entity, this.#queue, lock, settlement);
    else this.#queue.settle(lock, settlement);
  }

  /** All of them or none. */
  async settleTokens(
    tokens: readonly string[],
    settlement: Settlement,
    transaction?: Transaction,
  ): Promise<void> {
    const locks = [...new Set(this.#locksOf(tokens))];
    const queue = this.#queue;
    queue.faults?.checkLocks(settlement.kind, locks);
    const entries = locks.map((lock) => [lock, queue.checkSettlement(lock, settlement)] as const);
    for (const [lock, entry] of entries) {
      if (transaction) transaction.settle(this.entity, queue, lock, settlement);
      else queue.applySettlement(lock, entry, settlement);
    }
    await this.#context.journal.committed();
  }

  renewLocks(tokens: readonly string[]): number[] {
    const locks = this.#locksOf(tokens);
    this.#queue.faults?.checkLocks("renewLock", locks);
    return locks.map((lock) => this.#queue.renew(lock));
  }

  async cancelScheduled(sequenceNumbers: readonly number[], transaction?: Transaction): Promise<void> {
    this.#use();
    if (this.#queue !== this.entity.main) throw messagingErrors.notSendable(this.entity.path);
    const step: Step = (view) => prepareCancel(view, this.entity, sequenceNumbers);
    await this.#perform(step, sequenceNumbers.length * 8, transaction);
  }

  async deleteMessages(selection: Selection): Promise<number> {
    this.#checkReceivable();
    checkNamedSession(this.#context.quotas, selection.sessionId);
    return takeOldest(this.#context, this.#queue, selection, (entries) => {
      for (const entry of entries) this.#queue.discard(entry);
    });
  }

  get #sessions(): Sessions {
    if (!this.#queue.sessions) throw messagingErrors.sessionsNotEnabled();
    return this.#queue.sessions;
  }

  #held({ sessionId, owner }: SessionClaim): HeldSession {
    this.#use();
    return this.#sessions.heldBy(sessionId, owner);
  }

  #locksOf(tokens: readonly string[]): Lock[] {
    this.#use();
    return tokens.map((token) => this.#queue.lockOfToken(token));
  }

  #use(): void {
    this.entity.checkOpen();
    this.entity.touch(this.#context.clock.now());
  }

  #checkReceivable(): void {
    const refusal = this.entity.receiveRefusal(this.#queue.subqueue);
    if (refusal) throw refusal;
    this.#use();
  }

  async #perform(step: Step, bytes: number, transaction: Transaction | undefined): Promise<void> {
    if (transaction) return transaction.add(this.entity, step, bytes);
    const { journal } = this.#context;
    await journal.read(async (view) => {
      const change = await step(view);
      this.entity.checkOpen();
      change();
    });
    await journal.committed();
  }
}
