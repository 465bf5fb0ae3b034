import type { DeliveryState, Outcome } from "../../../amqp/delivery-state.ts";
import type { AttachReply } from "../../../amqp/link.ts";
import type { OutgoingDelivery, OutgoingLink } from "../../../amqp/outgoing-link.ts";
import type { Delivery } from "../../../broker/delivery.ts";
import type { Endpoint } from "../../../broker/endpoint.ts";
import type { Lock } from "../../../broker/locks.ts";
import type { ScanOptions } from "../../../broker/scan.ts";
import type { Address } from "../../../resources/paths.ts";
import { type LockedLink, ReceiveLink } from "../receive-link.ts";
import type { JmsContext } from "./jms-client.ts";

const GIVEN_UP: Outcome = {
  kind: "rejected",
  error: { condition: "JmsUndeliverable", message: "A JMS consumer gave up on the message." },
};

/** The caller has checked the rights. */
export function startConsumer(
  client: JmsContext,
  link: OutgoingLink,
  address: Address,
  options: ScanOptions,
  reply: AttachReply = {},
): void {
  if (link.state === "closed") return;
  const endpoint = client.broker.endpoint(address);
  if (!options.isBrowsing) client.transactions.noteReceiver(link.session, endpoint.entity);
  const consumer = new ConsumerLink(client, endpoint, link as LockedLink);
  const needsScan = options.isBrowsing || options.selector !== undefined;
  consumer.start(needsScan ? endpoint.scan(consumer, options) : endpoint.receive(consumer), reply);
}

/** JMS cannot settle by token or receive a deferred message, so nothing may stay locked or deferred behind it. */
class ConsumerLink extends ReceiveLink {
  readonly #client: JmsContext;
  readonly #endpoint: Endpoint;
  /** Of what was sent, and neither settled nor handed to a transaction. */
  readonly #locks = new Set<Lock>();

  constructor(client: JmsContext, endpoint: Endpoint, link: LockedLink) {
    super(client, client.broker, endpoint, link);
    this.#client = client;
    this.#endpoint = endpoint;
    link.whenClosed(() => {
      // A client that leaves in order has first reported what its application saw. The rest was only prefetched.
      const kind = client.connection.isLost ? "abandon" : "release";
      for (const lock of this.#locks) this.#giveBack(lock, kind);
    });
  }

  override deliver(delivery: Delivery): void {
    if (delivery.lock) this.#locks.add(delivery.lock);
    super.deliver(delivery);
  }

  protected override settle(
    delivery: OutgoingDelivery<Lock | undefined>,
    state: DeliveryState | undefined,
    isSettled: boolean,
  ): void {
    const lock = delivery.context;
    if (!lock) return;
    if (state?.kind !== "transactional") {
      super.settle(delivery, state?.kind === "modified" ? this.#undeferred(lock, state) : state, isSettled);
      if (!lock.entry) this.#locks.delete(lock);
      return;
    }
    const { outcome, transactionId } = state;
    super.settle(delivery, { ...state, outcome: outcome && this.#undeferred(lock, outcome) }, isSettled);
    this.#locks.delete(lock);
    // A commit ends the lock, so this acts only after a rollback.
    this.#client.transactions.whenEnded(transactionId, () => this.#giveBack(lock, "abandon"));
  }

  /** Qpid gives up on what has expired too. Abandoning that lets it expire by its entity's settings. */
  #undeferred(lock: Lock, outcome: Outcome): Outcome {
    if (outcome.kind !== "modified" || !outcome.undeliverableHere) return outcome;
    return this.#endpoint.hasExpired(lock) ? { ...outcome, undeliverableHere: false } : GIVEN_UP;
  }

  #giveBack(lock: Lock, kind: "abandon" | "release"): void {
    if (!lock.entry) return;
    try {
      this.#endpoint.settle(lock, { kind });
    } catch (error) {
      // The lock has just run out, which frees the message as well.
      this.#client.refusal(error);
    }
  }
}
