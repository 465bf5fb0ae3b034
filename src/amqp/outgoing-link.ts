import { UINT_MAX } from "./codes.ts";
import type { DeliveryState } from "./delivery-state.ts";
import type { Encoder } from "./encoder.ts";
import { type AttachReply, Link, type LinkSession } from "./link.ts";
import type { Payload } from "./payload.ts";
import { type Flow, type OutgoingTransfer, SenderSettleMode } from "./performatives.ts";

export interface OutgoingMessage {
  /** At most 32 bytes. They are copied at once, so a getter may reuse its array. */
  readonly tag: Uint8Array;
  /** Writes the message's first bytes, and returns the rest, which must never change. */
  encode(encoder: Encoder): Payload;
}

export interface OutgoingDelivery<Context = unknown> extends OutgoingTransfer {
  readonly link: OutgoingLink<Context>;
  readonly context: Context;
  /** Given when its first frame is written. */
  id: number;
}

export interface OutgoingSession extends LinkSession {
  readonly canTransfer: boolean;
  transfer(delivery: OutgoingDelivery, message: OutgoingMessage): void;
  /** Calls the link's `notifyReady` when transfers are possible again. */
  awaitRoom(link: OutgoingLink<unknown>): void;
  forget(link: OutgoingLink<unknown>): void;
}

export interface OutgoingOptions<Context> extends AttachReply {
  /** Credit or room has come, or a drain was asked for. */
  onReady(): void;
  /** Called once for a delivery. If the peer has not settled it, answer with `settle`. */
  onOutcome?(delivery: OutgoingDelivery<Context>, state: DeliveryState | undefined, isSettled: boolean): void;
}

/** A link on which we send and the peer receives. */
export class OutgoingLink<Context = unknown> extends Link<OutgoingSession> {
  /** The peer asked for messages that are settled as they are sent. */
  readonly isPresettled = this.remote.senderSettleMode === SenderSettleMode.settled;
  credit = 0;
  /** The peer wants what is available now, and then its credit ended by `finishDrain` (2.6.7). */
  isDraining = false;
  /** Counted against the credit, but not yet written. Our flow must not overtake them. */
  unwrittenCount = 0;
  /** Kept by the session. */
  unsettledCount = 0;
  deliveryCount = 0;
  #options: OutgoingOptions<Context> | undefined;
  #owedFlow: "drain" | "echo" | undefined;

  /** The peer waits for a message, or holds one that it has not settled. */
  get isBusy(): boolean {
    return this.credit > 0 || this.unwrittenCount > 0 || this.unsettledCount > 0;
  }

  accept(options: OutgoingOptions<Context>): void {
    if (this.state !== "requested") return;
    this.#options = options;
    this.answer(options);
    this.#sendOwedFlow();
    this.notifyReady();
  }

  /** When this is false, `onReady` follows once it may be true again. */
  canSend(): boolean {
    if (this.state !== "open" || this.credit === 0) return false;
    if (this.session.canTransfer) return true;
    this.session.awaitRoom(this);
    return false;
  }

  /** Uses one credit. Each call is followed, at once or later, by one `send`. */
  useCredit(): void {
    this.credit--;
    this.deliveryCount = (this.deliveryCount + 1) >>> 0;
    this.unwrittenCount++;
  }

  send(message: OutgoingMessage, context: Context, isSettled = this.isPresettled): void {
    if (this.state !== "open") return;
    const { handle } = this.remote;
    this.session.transfer({ handle, id: 0, isSettled, link: this, context }, message);
  }

  settle(delivery: OutgoingDelivery<Context>, state: DeliveryState): void {
    if (this.state === "open") this.session.settle("sender", delivery.id, state);
  }

  finishDrain(): void {
    if (!this.isDraining || this.state !== "open") return;
    this.isDraining = false;
    this.deliveryCount = (this.deliveryCount + this.credit) >>> 0;
    this.credit = 0;
    this.#owedFlow = "drain";
    this.#sendOwedFlow();
  }

  handleFlow(flow: Flow): void {
    if (flow.linkCredit !== undefined) {
      // Counts wrap at 2^32, so what is on its way to the peer is a distance (2.6.7).
      const inFlight = (this.deliveryCount - (flow.deliveryCount ?? 0)) | 0;
      this.credit = Math.min(Math.max(0, flow.linkCredit - inFlight), UINT_MAX);
    }
    this.isDraining = flow.drain;
    if (flow.echo) this.#owedFlow ??= "echo";
    this.#sendOwedFlow();
    this.notifyReady();
  }

  handleOutcome(
    delivery: OutgoingDelivery<Context>,
    state: DeliveryState | undefined,
    isSettled: boolean,
  ): void {
    this.#options?.onOutcome?.(delivery, state, isSettled);
  }

  /** The session has written a delivery's last frame. */
  handleWritten(): void {
    this.unwrittenCount--;
    this.#sendOwedFlow();
  }

  notifyReady(): void {
    if (this.state === "open" && (this.credit > 0 || this.isDraining)) this.#options?.onReady();
  }

  protected discard(): void {
    this.session.forget(this);
  }

  #sendOwedFlow(): void {
    if (!this.#owedFlow || this.unwrittenCount > 0 || this.state !== "open") return;
    const drain = this.#owedFlow === "drain";
    this.#owedFlow = undefined;
    const { handle } = this.remote;
    this.session.sendFlow({ handle, deliveryCount: this.deliveryCount, linkCredit: this.credit, drain });
  }
}
