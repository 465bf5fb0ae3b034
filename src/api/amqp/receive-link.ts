import { type DeliveryState, rejected } from "../../amqp/delivery-state.ts";
import type { AttachReply } from "../../amqp/link.ts";
import type { OutgoingDelivery, OutgoingLink } from "../../amqp/outgoing-link.ts";
import { filtersOf } from "../../amqp/terminus.ts";
import { asFields, asInteger, asText, isTagged, long, symbolMap } from "../../amqp/values.ts";
import type { Broker } from "../../broker/broker.ts";
import type { ReceiveMode } from "../../broker/contract.ts";
import type { Delivery } from "../../broker/delivery.ts";
import type { Consumer, Receiver } from "../../broker/dispatcher.ts";
import type { Endpoint } from "../../broker/endpoint.ts";
import type { Lock } from "../../broker/locks.ts";
import type { Meter } from "../../broker/meter.ts";
import type { Credits } from "../../capacity/units/credits.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import type { Address } from "../../resources/paths.ts";
import { dateFromUnixMs } from "../../rules/values/ticks.ts";
import { ReceiveFaults } from "./faults/receive-faults.ts";
import type { LinkContext } from "./link-context.ts";
import { CONFIRMATIONS, settlementOf } from "./settlements.ts";

const SESSION_FILTER = "com.microsoft:session-filter";
const LOCKED_UNTIL = "com.microsoft:locked-until-utc";
const TIMEOUT = "com.microsoft:timeout";
const SESSION_WAIT_MS_MAX = 65_000;
const LOCK_LOST_GRACE_MS = 1000;
/** How much may be deleted for one link while it waits for the commit that lets it be sent. */
const UNCOMMITTED_BYTES_MAX = 2 * 1024 * 1024;
const DELIVERY_OVERHEAD_BYTES = 384;

export type LockedLink = OutgoingLink<Lock | undefined>;

export function attachReceiver(
  client: LinkContext,
  anyLink: OutgoingLink,
  path: string,
  address: Address,
): void {
  const link = anyLink as LockedLink;
  const { source } = link.remote;
  client.claims.guard(link, { path, rights: ["Listen"] });
  const { broker, transactions } = client;
  const endpoint = broker.endpoint(address);

  // Ignoring a filter would hand out, and delete, messages that the client did not ask for.
  const filters = filtersOf(source);
  const unknown = [...filters.keys()].find((name) => name !== SESSION_FILTER);
  if (unknown !== undefined) throw messagingErrors.notSupported(`The filter '${unknown}'`);

  transactions.noteReceiver(link.session, endpoint.entity);
  const receiveLink = new ReceiveLink(client, broker, endpoint, link);
  if (filters.has(SESSION_FILTER)) {
    acceptSession(client, endpoint, link, receiveLink).catch((error) => {
      const refusal = client.refusal(error);
      if (link.state !== "closed") endpoint.entity.meter.countRequest(refusal);
      link.close(refusal);
    });
  } else {
    receiveLink.start(endpoint.receive(receiveLink), {});
  }
}

/** The attach is answered only once a session is locked, while the rest of the connection is served. */
async function acceptSession(
  client: LinkContext,
  endpoint: Endpoint,
  link: LockedLink,
  receiveLink: ReceiveLink,
) {
  const { source, properties } = link.remote;
  const filter = filtersOf(source).get(SESSION_FILTER) ?? null;
  // Go wraps the id in a described type and needs it back so; the others need it bare.
  const wrapper = isTagged(filter) && filter.type === "described" ? filter : undefined;
  const wanted = wrapper ? wrapper.value : filter;
  const sessionId = wanted === null ? null : asText(wanted);
  if (sessionId === undefined) throw messagingErrors.badRequest("A session filter must be a string or null.");

  const waiting = new AbortController();
  link.whenClosed(() => waiting.abort());
  const waitMs = Math.min(asInteger(asFields(properties).get(TIMEOUT)) ?? Infinity, SESSION_WAIT_MS_MAX);
  const session = await endpoint.acceptSession({ sessionId, owner: client, waitMs, signal: waiting.signal });
  if (link.state === "closed") {
    session.release();
    return;
  }
  link.whenClosed(() => session.release());
  const granted = wrapper ? { ...wrapper, value: session.id } : session.id;
  receiveLink.start(session.receive(receiveLink), {
    source: source && { ...source, filter: symbolMap({ [SESSION_FILTER]: granted }) },
    properties: symbolMap({ [LOCKED_UNTIL]: long(dateFromUnixMs(session.shownUntilMs)) }),
  });
}

/** A link on which a client receives. Its locks outlast it, since the SDKs can settle by token. */
export class ReceiveLink implements Consumer {
  readonly mode: ReceiveMode;
  readonly gate: ReceiveFaults | undefined;
  readonly #client: LinkContext;
  readonly #broker: Broker;
  readonly #endpoint: Endpoint;
  readonly #meter: Meter;
  readonly #link: LockedLink;
  readonly #credits: Credits;
  readonly #wake = () => this.#receiver?.wake();
  #receiver: Receiver | undefined;
  #uncommittedBytes = 0;

  constructor(client: LinkContext, broker: Broker, endpoint: Endpoint, link: LockedLink) {
    this.mode = link.isPresettled ? "receiveAndDelete" : "peekLock";
    this.#client = client;
    this.#broker = broker;
    this.#endpoint = endpoint;
    this.#meter = endpoint.entity.meter;
    this.#link = link;
    link.whenClosed(endpoint.admitReceiver());
    this.#credits = client.budget.credits;
    this.gate =
      broker.faults && new ReceiveFaults(broker.faults, client, link, endpoint.entity.path, this.#wake);
  }

  start(receiver: Receiver, reply: AttachReply): void {
    const link = this.#link;
    this.#receiver = receiver;
    link.whenClosed(() => receiver.close());
    link.accept({
      ...reply,
      onReady: () => {
        receiver.wake();
        this.#finishDrainIfStopped();
      },
      onOutcome: this.gate
        ? (delivery, state, isSettled) => this.#settleWithFaults(delivery, state, isSettled)
        : (delivery, state, isSettled) => this.settle(delivery, state, isSettled),
    });
  }

  get isDraining(): boolean {
    return this.#link.isDraining;
  }

  wants(): boolean {
    if (this.#uncommittedBytes >= UNCOMMITTED_BYTES_MAX || !this.#link.canSend()) return false;
    if (this.gate && !this.gate.allowsAsking()) return false;
    if (this.#credits.canAfford(1)) return true;
    this.#credits.whenRenewed(this.#wake);
    return false;
  }

  deliver(delivery: Delivery): void {
    const link = this.#link;
    link.useCredit();
    this.#credits.spend(1);
    this.#meter.countRequest();
    if (delivery.lock) link.send(delivery, delivery.lock);
    else this.#sendAfterCommit(delivery);
    this.#finishDrainIfStopped();
  }

  onExhausted(): void {
    this.#link.finishDrain();
  }

  onClosed(error: BuswayError): void {
    const link = this.#link;
    const isOnlyWaiting = link.credit > 0 && link.unsettledCount === 0;
    // These messages are being deleted, so this link is their only way out.
    if (this.#uncommittedBytes > 0) this.#broker.afterCommit(() => link.close(error));
    else if (error.kind === "sessionLockLost" && isOnlyWaiting) this.#closeAfterGrace(error);
    else link.close(error);
  }

  /** The session is free already. A wait as long as its lock ends empty in Azure, and not with this error. */
  #closeAfterGrace(error: BuswayError): void {
    const { realClock } = this.#client;
    const timer = realClock.at(realClock.now() + LOCK_LOST_GRACE_MS, () => this.#link.close(error));
    this.#link.whenClosed(() => timer.cancel());
  }

  /** A drain cannot wait for the next second's credits: the JS SDK gives up on it after 200 ms. */
  #finishDrainIfStopped(): void {
    if (this.#link.credit === 0 || !this.#credits.canAfford(1) || this.gate?.isDelaying)
      this.#link.finishDrain();
  }

  #sendAfterCommit(delivery: Delivery): void {
    const bytes = delivery.size + DELIVERY_OVERHEAD_BYTES;
    this.#uncommittedBytes += bytes;
    this.#broker.afterCommit((error) => {
      this.#uncommittedBytes -= bytes;
      if (error) this.#link.close(error);
      else this.#link.send(delivery, undefined);
      if (this.#uncommittedBytes === 0) this.#receiver?.wake();
    });
  }

  #settleWithFaults(
    delivery: OutgoingDelivery<Lock | undefined>,
    state: DeliveryState | undefined,
    isSettled: boolean,
  ): void {
    const { kind } = settlementOf(state?.kind === "transactional" ? state.outcome : state);
    this.gate?.pass(kind === "release" ? undefined : kind, {
      state,
      run: () => this.settle(delivery, state, isSettled),
      refuse: (error) => this.#refuse(delivery, isSettled, error),
    });
  }

  #refuse(delivery: OutgoingDelivery<Lock | undefined>, isSettled: boolean, refusal: BuswayError): void {
    this.#meter.countRequest(refusal);
    if (!isSettled) this.#link.settle(delivery, rejected(refusal));
  }

  protected settle(
    delivery: OutgoingDelivery<Lock | undefined>,
    state: DeliveryState | undefined,
    isSettled: boolean,
  ): void {
    const link = this.#link;
    const lock = delivery.context;
    if (!lock) return;
    try {
      if (state?.kind === "transactional") {
        const settlement = settlementOf(state.outcome);
        this.#client.transactions.within(state.transactionId, link, (transaction) => {
          this.#endpoint.settle(lock, settlement, transaction);
        });
        this.#meter.countRequest();
        if (!isSettled) link.settle(delivery, { ...state, outcome: CONFIRMATIONS[settlement.kind] });
        return;
      }
      const settlement = settlementOf(state);
      this.#endpoint.settle(lock, settlement);
      this.#meter.countRequest();
      if (isSettled) return;
      this.#broker.afterCommit((error) =>
        link.settle(delivery, error ? rejected(error) : CONFIRMATIONS[settlement.kind]),
      );
    } catch (error) {
      this.#refuse(delivery, isSettled, this.#client.refusal(error));
    }
  }
}
