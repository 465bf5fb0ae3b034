import { ACCEPTED, type DeliveryState, rejected } from "../../amqp/delivery-state.ts";
import type { IncomingDelivery, IncomingLink } from "../../amqp/incoming-link.ts";
import type { AttachReply } from "../../amqp/link.ts";
import { asFields, asText, symbolMap, ulong } from "../../amqp/values.ts";
import type { Meter } from "../../broker/meter.ts";
import type { Sender } from "../../broker/sender.ts";
import { messageTooLarge } from "../../broker/size-refusals.ts";
import type { Budget } from "../../capacity/units/budget.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import { type IncomingMessage, readIncoming } from "../../message/incoming-message.ts";
import { type Address, barePath, parseAddress } from "../../resources/paths.ts";
import type { Quotas } from "../../resources/quotas/quotas.ts";
import { LinkFaults } from "./faults/link-faults.ts";
import type { LinkContext } from "./link-context.ts";

const CREDIT_WINDOW = 8192;
const BATCH_SIZE = "com.microsoft:max-message-batch-size";
const TRANSFER_DESTINATION = "com.microsoft:transfer-destination-address";

export function attachSender(
  client: LinkContext,
  link: IncomingLink,
  path: string,
  address: Address,
  reply: AttachReply = {},
): void {
  const destination = asText(asFields(link.remote.properties).get(TRANSFER_DESTINATION));
  const paths = destination === undefined ? [path] : [path, barePath(client.respell(destination))];
  client.claims.guard(link, ...paths.map((one) => ({ path: one, rights: ["Send"] as const })));

  const { broker, transactions } = client;
  let sender = broker.sender(address, transactions.viaOf(link.session));
  const { target } = sender.route;
  if (destination !== undefined) sender = broker.sender(parseAddress(client.respell(destination)), target);
  transactions.noteEntity(link.session, target);

  const closeLink = (error: BuswayError) => link.close(error);
  for (const { dependants } of new Set([target, sender.route.target])) {
    dependants.add(closeLink);
    link.whenClosed(() => dependants.delete(closeLink));
  }

  const maxMessageSize = sender.route.target.settings.messageBytesMax;
  const sendLink = new SendLink(client, link, sender, maxMessageSize);
  link.accept({
    ...reply,
    maxMessageSize,
    creditWindow: CREDIT_WINDOW,
    properties: symbolMap({
      [BATCH_SIZE]: ulong(Math.min(maxMessageSize, broker.quotas.limits.batchSize)),
      ...(destination !== undefined && { [TRANSFER_DESTINATION]: destination }),
    }),
    onMessage: broker.faults
      ? withFaults(new LinkFaults(broker.faults, client, link, sender.route.target.path), link, sendLink)
      : (delivery) => sendLink.take(delivery),
  });
}

function withFaults(faults: LinkFaults, link: IncomingLink, sendLink: SendLink) {
  return (delivery: IncomingDelivery) => {
    faults.pass("send", {
      state: delivery.state,
      bytes: delivery.size,
      run: (fault) =>
        sendLink.take(fault?.kind === "lostAcknowledgement" ? link.leaveUnanswered(delivery) : delivery),
      refuse: (error) => sendLink.refuse(delivery.id, delivery.isSettled, error),
    });
  };
}

/** A link on which a client sends. A message is accepted only once it is durable. */
class SendLink {
  readonly #client: LinkContext;
  readonly #link: IncomingLink;
  readonly #sender: Sender;
  readonly #meter: Meter;
  readonly #budget: Budget;
  readonly #quotas: Quotas;
  readonly #bytesMax: number;
  /** A fault may hand it a delivery late, when the frame being read is another's. */
  readonly #isDeferrable: boolean;

  constructor(client: LinkContext, link: IncomingLink, sender: Sender, bytesMax: number) {
    this.#client = client;
    this.#link = link;
    this.#sender = sender;
    this.#meter = sender.route.target.meter;
    this.#budget = client.budget;
    this.#quotas = client.broker.quotas;
    this.#bytesMax = bytesMax;
    this.#isDeferrable = client.broker.faults !== undefined;
  }

  take(delivery: IncomingDelivery): void {
    const { id, isSettled, size, state } = delivery;
    let messages: IncomingMessage[];
    this.#client.isSending = true;
    try {
      if (state?.kind === "transactional") {
        this.#link.settle(delivery, this.#enlist(delivery, state.transactionId));
        this.#meter.countRequest();
        return;
      }
      messages = this.#read(delivery);
    } catch (error) {
      this.refuse(id, isSettled, this.#client.refusal(error));
      return;
    }
    this.#client.addPending(size);
    // The callback keeps no reference to the delivery, so that the bytes read can be freed before the commit.
    this.#sender.send(messages, (error) => {
      this.#client.addPending(-size);
      if (error) this.refuse(id, isSettled, error);
      else this.#accept(id, isSettled);
    });
    if (!this.#sender.holdsMessages && !this.#isDeferrable) this.#link.freePayload();
  }

  #read(delivery: IncomingDelivery): IncomingMessage[] {
    const { id, size, format } = delivery;
    if (size > this.#bytesMax) throw this.#tooLarge(size, id);
    const messages = readIncoming(delivery, format, this.#quotas);
    // A sender that settled first would lose a refused message, so an overload only slows it.
    this.#budget.admitSend(messages.length, this.#sender.route.target.filterCount, !delivery.isSettled);
    return messages;
  }

  #tooLarge(size: number, id: number): BuswayError {
    const { target } = this.#sender.route;
    if (size > target.settings.messageBytesMax) return messageTooLarge(this.#quotas, target, size, id);
    const error = messagingErrors.messageTooLarge(size, this.#bytesMax, id);
    error.append("The limit has been raised since the link was opened: create a new sender.");
    return error;
  }

  #enlist(delivery: IncomingDelivery, transactionId: Buffer): DeliveryState {
    this.#client.transactions.within(transactionId, this.#link, (transaction) => {
      transaction.send({ route: this.#sender.route, messages: this.#read(delivery) });
    });
    return { kind: "transactional", transactionId, outcome: ACCEPTED };
  }

  #accept(id: number, isSettled: boolean): void {
    this.#meter.countRequest();
    this.#link.settle({ id, isSettled }, ACCEPTED);
  }

  /** A sender that settled first can hear of a refusal only by losing its link. */
  refuse(id: number, isSettled: boolean, error: BuswayError): void {
    this.#meter.countRequest(error);
    if (isSettled) this.#link.close(error);
    else this.#link.settle({ id, isSettled }, rejected(error));
  }
}
