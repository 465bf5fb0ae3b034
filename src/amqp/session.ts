import type { DeliveryState } from "./delivery-state.ts";
import { IncomingLink, type IncomingSession } from "./incoming-link.ts";
import { limits } from "./limits.ts";
import {
  type OutgoingDelivery,
  OutgoingLink,
  type OutgoingMessage,
  type OutgoingSession,
} from "./outgoing-link.ts";
import type { BodyWriter, Output } from "./output.ts";
import {
  type Attach,
  type Begin,
  type Disposition,
  type Flow,
  type LinkFlow,
  type Role,
  type SessionFlow,
  type Transfer,
  writeBegin,
  writeDisposition,
  writeEnding,
  writeFlow,
} from "./performatives.ts";
import { ProtocolError } from "./protocol-error.ts";
import { TransferWriter } from "./transfer-writer.ts";
import { UnsettledDeliveries } from "./unsettled-deliveries.ts";

/** In frames. Senders are held back by link credit and by pausing reads, so this stays wide open. */
const INCOMING_WINDOW = 65_536;
const OUTGOING_WINDOW = 0x7fffffff;
/** A disposition of a shorter range looks up each id, which allocates nothing. */
const PROBED_SPAN_MAX = 128;
const NO_LINKS: readonly OutgoingLink[] = [];

export type AnyLink = IncomingLink | OutgoingLink;

/** What a session needs of its connection. */
export interface SessionConnection {
  readonly output: Output;
  readonly usage: IncomingSession["usage"] & { linkCount: number; attachBytes: number };
  /** Sessions that hold a disposition back, or wait for room. They are visited when output is taken. */
  readonly attention: Set<Session>;
  onAttach(link: AnyLink): void;
}

/** A session that the peer began (2.5). We answer on the same channel number. */
export class Session implements IncomingSession, OutgoingSession {
  readonly usage: SessionConnection["usage"];
  readonly #connection: SessionConnection;
  readonly #channel: number;
  readonly #writer: TransferWriter;
  /** A link that we closed stays here until the peer's detach, so that its late frames are ignored. */
  readonly #links = new Map<number, AnyLink>();
  readonly #unsettled = new UnsettledDeliveries();
  #awaitingRoom: Set<OutgoingLink> | undefined;
  #nextIncomingId: number;
  #framesSinceFlow = 0;
  #isEnded = false;
  /** Held back, so that neighbouring deliveries with one state share a frame. */
  #disposition: Disposition | undefined;

  constructor(connection: SessionConnection, channel: number, remote: Begin) {
    this.usage = connection.usage;
    this.#connection = connection;
    this.#channel = channel;
    this.#nextIncomingId = remote.nextOutgoingId;
    this.#writer = new TransferWriter(connection.output, channel, remote.incomingWindow, this.#unsettled);
    this.frame((encoder) => writeBegin(encoder, { ...this.#flowState(), remoteChannel: channel }));
  }

  handleAttach(attach: Attach): void {
    const previous = this.#links.get(attach.handle);
    if (previous && previous.state !== "closed") {
      throw new ProtocolError("amqp:session:handle-in-use", `Handle ${attach.handle} is in use.`);
    }
    if (previous) this.#remove(previous);
    // The Python SDK never answers a refusal, so refused links count too.
    if (++this.usage.linkCount > limits.linksMax) throw tooManyLinks();
    this.usage.attachBytes += attach.heldBytes;
    if (this.usage.attachBytes > limits.attachBytesMax) {
      const text = `The attach frames of one connection may hold at most ${limits.attachBytesMax} bytes.`;
      throw new ProtocolError("amqp:resource-limit-exceeded", text);
    }
    const link = attach.role === "sender" ? new IncomingLink(this, attach) : new OutgoingLink(this, attach);
    this.#links.set(attach.handle, link);
    this.#connection.onAttach(link);
  }

  handleDetach(handle: number, isClosing: boolean): void {
    const link = this.#links.get(handle);
    if (!link) return;
    this.#remove(link);
    link.answerDetach(isClosing);
  }

  handleFlow(flow: Flow): void {
    this.#writer.setWindow(flow.nextIncomingId ?? 0, flow.incomingWindow);
    this.#writer.resume();
    if (flow.handle !== undefined) this.#links.get(flow.handle)?.handleFlow(flow);
    else if (flow.echo) this.sendFlow(undefined);
    this.resume();
  }

  handleTransfer(transfer: Transfer, bytes: Buffer, start: number, end: number): void {
    const link = this.#links.get(transfer.handle);
    if (!(link instanceof IncomingLink)) {
      throw new ProtocolError("amqp:session:unattached-handle", `Handle ${transfer.handle} is not a sender.`);
    }
    this.#nextIncomingId = (this.#nextIncomingId + 1) >>> 0;
    if (++this.#framesSinceFlow >= INCOMING_WINDOW / 2) this.sendFlow(undefined);
    link.handleTransfer(transfer, bytes, start, end);
  }

  handleDisposition({ role, first, last, settled, state }: Disposition): void {
    // We settle what we receive at once, so a sender has nothing to tell us.
    if (role === "sender") return;
    const hasOutcome = state?.kind === "transactional" ? state.outcome !== undefined : state !== undefined;
    if (!settled && !hasOutcome) return;
    const span = (last - first) >>> 0;
    if (span <= PROBED_SPAN_MAX) {
      for (let step = 0; step <= span; step++) this.#conclude((first + step) >>> 0, state, settled);
    } else {
      for (const id of this.#unsettled.idsWithin(first, span)) this.#conclude(id, state, settled);
    }
    if (this.#awaitingRoom?.size) this.resume();
  }

  answerEnd(): void {
    this.frame((encoder, bytesMax) => writeEnding(encoder, "end", undefined, bytesMax));
    this.end();
  }

  /** Ends every link without a frame. */
  end(): void {
    this.#isEnded = true;
    for (const link of this.#links.values()) {
      this.#remove(link);
      link.end();
    }
    this.#connection.attention.delete(this);
  }

  /** Goes on with what waited for the peer's window or for room in the output. */
  resume(): void {
    this.#writer.resume();
    // A link that runs out of room again joins at the back, so the links take turns.
    let turns = this.#awaitingRoom?.size ?? 0;
    for (const link of this.#awaitingRoom ?? NO_LINKS) {
      if (turns-- === 0 || !this.canTransfer) break;
      this.#awaitingRoom?.delete(link);
      link.notifyReady();
    }
    if (this.isWaiting) this.#connection.attention.add(this);
  }

  get isWaiting(): boolean {
    return this.#writer.hasQueue || Boolean(this.#awaitingRoom?.size);
  }

  get canTransfer(): boolean {
    return !this.#isEnded && this.#writer.hasRoom && this.#unsettled.size < limits.unsettledMax;
  }

  transfer(delivery: OutgoingDelivery, message: OutgoingMessage): void {
    this.#writer.write(delivery, message);
    if (this.isWaiting) this.#connection.attention.add(this);
  }

  awaitRoom(link: OutgoingLink): void {
    this.#awaitingRoom ??= new Set();
    this.#awaitingRoom.add(link);
    this.#connection.attention.add(this);
  }

  forget(link: OutgoingLink): void {
    this.#awaitingRoom?.delete(link);
    this.#writer.forget(link);
    this.#unsettled.forget(link);
  }

  settle(role: Role, deliveryId: number, state: DeliveryState): void {
    const held = this.#disposition;
    if (held?.state === state && held.role === role && held.last + 1 === deliveryId) {
      held.last = deliveryId;
      return;
    }
    this.flushDisposition();
    this.#disposition = { role, first: deliveryId, last: deliveryId, settled: true, state };
    this.#connection.attention.add(this);
    this.#connection.output.announce();
  }

  flushDisposition(): void {
    const disposition = this.#disposition;
    if (!disposition) return;
    this.#disposition = undefined;
    this.frame((encoder, bytesMax) => writeDisposition(encoder, disposition, bytesMax));
  }

  sendFlow(link: LinkFlow | undefined): void {
    this.#framesSinceFlow = 0;
    this.frame((encoder) => writeFlow(encoder, this.#flowState(), link));
  }

  frame(writeBody: BodyWriter): void {
    if (this.#isEnded) return;
    this.flushDisposition();
    this.#connection.output.frame(this.#channel, writeBody);
  }

  #remove({ remote }: AnyLink): void {
    this.#links.delete(remote.handle);
    this.usage.linkCount--;
    this.usage.attachBytes -= remote.heldBytes;
  }

  #conclude(deliveryId: number, state: DeliveryState | undefined, isSettled: boolean): void {
    const delivery = this.#unsettled.take(deliveryId);
    delivery?.link.handleOutcome(delivery, state, isSettled);
  }

  #flowState(): SessionFlow {
    return {
      nextIncomingId: this.#nextIncomingId,
      incomingWindow: INCOMING_WINDOW,
      nextOutgoingId: this.#writer.nextTransferId,
      outgoingWindow: OUTGOING_WINDOW,
    };
  }
}

function tooManyLinks(): ProtocolError {
  const text = `Cannot allocate more handles. The maximum number of handles is ${limits.linksMax - 1}.`;
  return new ProtocolError("amqp:resource-limit-exceeded", text);
}
