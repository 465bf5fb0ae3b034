import { Descriptor } from "../../amqp/codes.ts";
import { ACCEPTED, type DeliveryState, rejected } from "../../amqp/delivery-state.ts";
import { FieldReader } from "../../amqp/field-reader.ts";
import type { IncomingDelivery, IncomingLink } from "../../amqp/incoming-link.ts";
import type { Link } from "../../amqp/link.ts";
import { required } from "../../amqp/protocol-error.ts";
import type { Broker } from "../../broker/broker.ts";
import type { Entity } from "../../broker/entity.ts";
import type { Transaction } from "../../broker/transaction.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import { Message } from "../../message/message.ts";
import type { Claims, Need } from "./claims.ts";

const OPEN_MAX = 1000;
/** Held in memory by all of a connection's open transactions. The largest message fits. */
const BYTES_MAX = 256 * 1024 * 1024;
const CONTROL_BYTES_MAX = 4096;
const CREDIT_WINDOW = 1024;
const END_LISTENERS = new WeakMap<Transaction, (() => void)[]>();

interface TransactionClient {
  readonly broker: Broker;
  readonly claims: Claims;
  refusal(error: unknown): BuswayError;
}

interface OpenTransaction {
  readonly transaction: Transaction;
  readonly link: IncomingLink;
  /** What its operations were allowed by. They take effect at the commit, so that needs it all again. */
  readonly needs: Map<string, Need>;
}

/** One connection's transactions (AMQP 1.0, part 4), and the sessions that span entities. */
export class Transactions {
  readonly #client: TransactionClient;
  /** By the hex of their ids, which hold on every session of the connection. */
  #open: Map<string, OpenTransaction> | undefined;
  /**
   * A session whose first link was a coordinator is cross-entity: its first entity is the one that all its
   * sends go through. Other sessions with an entity link are marked as plain.
   */
  readonly #sessions = new WeakMap<object, "plain" | { via: Entity | undefined }>();
  #nextId = 1n;

  constructor(client: TransactionClient) {
    this.#client = client;
  }

  attachCoordinator(link: IncomingLink): void {
    if (!this.#sessions.has(link.session)) this.#sessions.set(link.session, { via: undefined });
    link.whenClosed(() => {
      for (const [id, open] of this.#open ?? []) {
        if (open.link === link) this.#rollBack(this.#take(id).transaction);
      }
    });
    link.accept({
      maxMessageSize: CONTROL_BYTES_MAX,
      creditWindow: CREDIT_WINDOW,
      onMessage: (delivery) => {
        this.#control(link, delivery).then(
          (state) => link.settle(delivery, state),
          (error) => link.settle(delivery, rejected(this.#client.refusal(error))),
        );
      },
    });
  }

  viaOf(session: object): Entity | undefined {
    const kind = this.#sessions.get(session);
    if (typeof kind !== "object") return undefined;
    // The entity may have been deleted, or loaded again after a failed commit.
    if (kind.via?.closedBy) kind.via = undefined;
    return kind.via;
  }

  noteEntity(session: object, entity: Entity): void {
    const kind = this.#sessions.get(session);
    if (typeof kind === "object") kind.via ??= entity.topLevel;
    else this.#sessions.set(session, "plain");
  }

  noteReceiver(session: object, entity: Entity): void {
    const via = this.viaOf(session);
    if (via && via !== entity.topLevel) throw messagingErrors.transactionSpansEntities(via.path, entity.path);
    this.noteEntity(session, entity);
  }

  /** If the operation throws, the transaction can no longer commit. */
  within<Result>(id: Buffer, link: Link, operation: (transaction: Transaction) => Result): Result {
    const transaction = this.find(id);
    for (const need of this.#client.claims.needsOf(link)) this.noteNeed(id, need);
    try {
      const result = operation(transaction);
      this.checkHeldBytes();
      return result;
    } catch (error) {
      const refusal = this.#client.refusal(error);
      transaction.fail(refusal);
      throw refusal;
    }
  }

  find(id: Buffer): Transaction {
    return this.#findOpen(id.toString("hex")).transaction;
  }

  noteNeed(id: Buffer, need: Need): void {
    this.#findOpen(id.toString("hex")).needs.set(`${need.rights} ${need.path}`, need);
  }

  /** Calls back after the commit or the rollback, or at once if no such transaction is open. */
  whenEnded(id: Buffer, listener: () => void): void {
    const transaction = this.#open?.get(id.toString("hex"))?.transaction;
    const listeners = transaction && END_LISTENERS.get(transaction);
    if (!transaction) listener();
    else if (listeners) listeners.push(listener);
    else END_LISTENERS.set(transaction, [listener]);
  }

  get heldBytes(): number {
    let bytes = 0;
    for (const { transaction } of this.#open?.values() ?? []) bytes += transaction.bytes;
    return bytes;
  }

  checkHeldBytes(): void {
    if (this.heldBytes > BYTES_MAX) throw messagingErrors.transactionsTooLarge(`${BYTES_MAX} bytes`);
  }

  #rollBack(transaction: Transaction): void {
    transaction.rollBack();
    this.#announceEnd(transaction);
  }

  #announceEnd(transaction: Transaction): void {
    for (const listener of END_LISTENERS.get(transaction) ?? []) listener();
  }

  #findOpen(hexId: string): OpenTransaction {
    const open = this.#open?.get(hexId);
    if (!open) throw messagingErrors.unknownTransaction();
    return open;
  }

  #take(hexId: string): OpenTransaction {
    const open = this.#findOpen(hexId);
    this.#open?.delete(hexId);
    return open;
  }

  async #commit({ transaction, needs }: OpenTransaction): Promise<void> {
    try {
      for (const need of needs.values()) this.#client.claims.require(need);
    } catch (error) {
      this.#rollBack(transaction);
      throw error;
    }
    await transaction.commit().finally(() => this.#announceEnd(transaction));
  }

  async #control(link: IncomingLink, delivery: IncomingDelivery): Promise<DeliveryState> {
    const message = new Message(delivery);
    const decoder = message.decoderAt(message.bodyStart);
    const request = decoder.descriptor() === Descriptor.amqpValue ? decoder.descriptor() : undefined;
    if (request !== Descriptor.declare && request !== Descriptor.discharge) {
      throw messagingErrors.badRequest("A coordinator takes only declare and discharge.");
    }
    const fields = new FieldReader(decoder);
    if (request === Descriptor.declare) return this.#declare(link, fields);
    const open = this.#take(required(fields.binary(), "txn-id").toString("hex"));
    if (fields.flag()) this.#rollBack(open.transaction);
    else await this.#commit(open);
    return ACCEPTED;
  }

  #declare(link: IncomingLink, fields: FieldReader): DeliveryState {
    if (fields.value() !== null) throw messagingErrors.notSupported("A distributed transaction");
    this.#open ??= new Map();
    if (this.#open.size >= OPEN_MAX) throw messagingErrors.tooMany("open transactions", OPEN_MAX);
    const transactionId = Buffer.alloc(8);
    transactionId.writeBigUInt64BE(this.#nextId++);
    this.#open.set(transactionId.toString("hex"), {
      transaction: this.#client.broker.beginTransaction(),
      link,
      needs: new Map(),
    });
    return { kind: "declared", transactionId };
  }
}
