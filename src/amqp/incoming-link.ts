import { type DeliveryState, rejected } from "./delivery-state.ts";
import { limits } from "./limits.ts";
import { type AttachReply, Link, type LinkSession } from "./link.ts";
import { NO_CHUNKS, type Payload, PayloadBuilder } from "./payload.ts";
import type { Flow, Transfer } from "./performatives.ts";
import { type AmqpError, ProtocolError, required } from "./protocol-error.ts";

export interface IncomingDelivery extends Payload {
  readonly id: number;
  readonly format: number;
  readonly isSettled: boolean;
  readonly state: DeliveryState | undefined;
  /** Past the link's largest message, the payload is empty and only this tells its size. */
  readonly size: number;
}

type DeliveryName = Pick<IncomingDelivery, "id" | "isSettled">;

export interface IncomingSession extends LinkSession {
  readonly usage: LinkSession["usage"] & { isFrameFree: boolean; partialBytes: number };
}

export interface IncomingOptions extends AttachReply {
  readonly maxMessageSize: number;
  /** How many messages the peer may have sent that we have not settled. */
  readonly creditWindow: number;
  /** How much credit is gathered for one flow. A quarter of the window, unless given. */
  readonly creditStep?: number | undefined;
  /** Each delivery must be passed to `settle` in the end, even one that the peer sent settled. */
  onMessage(delivery: IncomingDelivery): void;
}

interface PartialDelivery {
  readonly first: Transfer;
  readonly builder: PayloadBuilder;
  isSettled: boolean;
  size: number;
  keptBytes: number;
}

const NOTHING: Payload = { bytes: Buffer.alloc(0), start: 0, end: 0, chunks: NO_CHUNKS };

/** A link on which the peer sends and we receive. */
export class IncomingLink extends Link<IncomingSession> {
  deliveryCount = this.remote.initialDeliveryCount ?? 0;
  #options: IncomingOptions | undefined;
  #credit = 0;
  #unsettledCount = 0;
  /** The deliveries whose sender waits for an outcome. */
  #unansweredCount = 0;
  #partial: PartialDelivery | undefined;
  /** Why we close it. From then on, every delivery is rejected with this. */
  #refusal: AmqpError | undefined;
  #lastRefusedId: number | undefined;

  /** A message is on its way in, or waits for its outcome. */
  get isBusy(): boolean {
    return this.#partial !== undefined || this.#unsettledCount > 0;
  }

  accept(options: IncomingOptions): void {
    if (this.state !== "requested") return;
    const { maxMessageSize, creditWindow, creditStep, onMessage } = options;
    this.#options = { maxMessageSize, creditWindow, creditStep, onMessage };
    this.answer(options);
    this.#replenish();
  }

  /** Call from `onMessage` when nothing refers to the delivery's bytes any more, so that they can be reused. */
  freePayload(): void {
    this.session.usage.isFrameFree = true;
  }

  /** Gives the outcome, and frees the delivery's share of the credit window. */
  settle(delivery: DeliveryName, state: DeliveryState): void {
    this.confirm(delivery, state);
    this.freeCredit();
  }

  confirm(delivery: DeliveryName, state: DeliveryState): void {
    if (this.state !== "open" || delivery.isSettled) return;
    this.session.settle("receiver", delivery.id, state);
    this.#unansweredCount--;
    if (this.#refusal) this.#detachIfAnswered();
  }

  /** The peer will never hear of this delivery's outcome. Returns the name by which to settle it. */
  leaveUnanswered<Delivery extends DeliveryName>(delivery: Delivery): Delivery {
    if (!delivery.isSettled) this.#unansweredCount--;
    return { ...delivery, isSettled: true };
  }

  /**
   * Takes nothing more, but detaches only behind its next outcome. The JS SDK forgets a send that crosses a
   * detach, and waits a minute for it.
   */
  revoke(error: AmqpError): void {
    if (this.state !== "open") {
      super.close(error);
      return;
    }
    this.#refusal ??= error;
    if (this.#partial && !this.#partial.isSettled) this.#refuse(this.#partial.first, error);
    this.discard();
  }

  /** With an error, it first answers all that it took, so that no stored message looks refused. */
  override close(error?: AmqpError): void {
    if (!error) {
      super.close();
      return;
    }
    this.revoke(error);
    this.#detachIfAnswered();
  }

  freeCredit(): void {
    this.#unsettledCount--;
    if (this.state === "open") this.#replenish();
  }

  /** Credit is ours to give, so a sender's figures are ignored; the Python SDK sends some. */
  handleFlow(flow: Flow): void {
    if (flow.echo && this.state === "open") this.#sendFlow();
  }

  handleTransfer(transfer: Transfer, bytes: Buffer, start: number, end: number): void {
    if (this.#refusal) {
      this.#refuse(transfer, this.#refusal);
      this.#detachIfAnswered();
      return;
    }
    if (this.state === "closed") return;
    const options = this.#options;
    if (!options || (!this.#partial && this.#credit === 0)) {
      super.close(
        new ProtocolError("amqp:link:transfer-limit-exceeded", "A message was sent without credit."),
      );
      return;
    }
    if (!this.#partial) {
      this.#credit--;
      this.deliveryCount = (this.deliveryCount + 1) >>> 0;
    }
    if (transfer.aborted) {
      this.discard();
      this.#replenish();
    } else if (this.#partial || transfer.more || end - start > options.maxMessageSize) {
      this.#gather(options, transfer, bytes, start, end);
    } else {
      this.#deliver(
        options,
        transfer,
        transfer.settled,
        { bytes, start, end, chunks: NO_CHUNKS },
        end - start,
      );
    }
  }

  protected discard(): void {
    this.session.usage.partialBytes -= this.#partial?.keptBytes ?? 0;
    this.#partial = undefined;
  }

  #detachIfAnswered(): void {
    if (this.#unansweredCount === 0) super.close(this.#refusal);
  }

  /** Even behind our detach, which the transfer may have crossed. Its later frames may repeat its id. */
  #refuse({ deliveryId, settled, aborted }: Transfer, refusal: AmqpError): void {
    if (deliveryId === undefined || deliveryId === this.#lastRefusedId || settled || aborted) return;
    this.#lastRefusedId = deliveryId;
    this.session.settle("receiver", deliveryId, rejected(refusal));
  }

  /**
   * A later frame's delivery-id is not compared with the first's, as 2.7.5 would allow: the asyncio Python SDK
   * writes its session's current id, which another link's transfer may have raised meanwhile.
   */
  #gather(options: IncomingOptions, transfer: Transfer, bytes: Buffer, start: number, end: number): void {
    this.#partial ??= {
      first: transfer,
      builder: new PayloadBuilder(),
      isSettled: false,
      size: 0,
      keptBytes: 0,
    };
    const partial = this.#partial;
    partial.isSettled ||= transfer.settled;
    partial.size += end - start;
    const fits = partial.size <= options.maxMessageSize;
    if (fits) {
      partial.builder.add(bytes, start, end);
      partial.keptBytes += end - start;
      this.session.usage.partialBytes += end - start;
    }
    if (this.session.usage.partialBytes > limits.partialBytesMax) {
      const text = `Unfinished messages on one connection may hold at most ${limits.partialBytesMax} bytes.`;
      throw new ProtocolError("amqp:resource-limit-exceeded", text);
    }
    // The payload has been copied, but a state may hold a view of the frame.
    if (!transfer.state) this.freePayload();
    if (transfer.more) return;
    this.discard();
    const payload = fits ? partial.builder.finish() : NOTHING;
    this.#deliver(options, partial.first, partial.isSettled, payload, partial.size);
  }

  #deliver(
    options: IncomingOptions,
    first: Transfer,
    isSettled: boolean,
    payload: Payload,
    size: number,
  ): void {
    this.#unsettledCount++;
    if (!isSettled) this.#unansweredCount++;
    options.onMessage({
      bytes: payload.bytes,
      start: payload.start,
      end: payload.end,
      chunks: payload.chunks,
      id: required(first.deliveryId, "delivery-id"),
      format: first.messageFormat ?? 0,
      isSettled,
      state: first.state,
      size,
    });
  }

  #replenish(): void {
    const window = this.#options?.creditWindow ?? 0;
    const allowed = window - this.#unsettledCount;
    if (allowed - this.#credit < (this.#options?.creditStep ?? window / 4)) return;
    this.#credit = allowed;
    this.#sendFlow();
  }

  #sendFlow(): void {
    const { handle } = this.remote;
    this.session.sendFlow({
      handle,
      deliveryCount: this.deliveryCount,
      linkCredit: this.#credit,
      drain: false,
    });
  }
}
