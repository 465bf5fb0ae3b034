import type { DeliveryState } from "./delivery-state.ts";
import type { BodyWriter } from "./output.ts";
import { type Attach, type LinkFlow, type Role, writeAttach, writeDetach } from "./performatives.ts";
import type { AmqpError } from "./protocol-error.ts";

/** What a link needs of its session. */
export interface LinkSession {
  /** Shared by the whole connection. */
  readonly usage: { readonly isAboutToClose: boolean };
  frame(writeBody: BodyWriter): void;
  sendFlow(link: LinkFlow): void;
  settle(role: Role, deliveryId: number, state: DeliveryState): void;
}

/** Where our attach differs from an echo of the peer's. */
export type AttachReply = Partial<
  Pick<Attach, "source" | "target" | "maxMessageSize" | "offeredCapabilities" | "properties">
>;

/** `byPeer` is set when the peer detached this link itself. */
export type CloseListener = (byPeer?: { readonly isClosing: boolean }) => void;

/** A link that the peer began. We answer under the same handle, since we never begin one ourselves. */
export abstract class Link<Session extends LinkSession = LinkSession> {
  readonly session: Session;
  readonly remote: Attach;
  /** "requested" until we answer, which may be much later. */
  state: "requested" | "open" | "closed" = "requested";
  #closeListeners: readonly CloseListener[] = [];

  constructor(session: Session, remote: Attach) {
    this.session = session;
    this.remote = remote;
  }

  /** The listener is called once, however the link ends. */
  whenClosed(listener: CloseListener): void {
    if (this.state === "closed") listener();
    // A push would reserve room for sixteen more.
    else this.#closeListeners = this.#closeListeners.concat(listener);
  }

  /** Refuses a requested link, or closes an open one. */
  close(error?: AmqpError): void {
    if (!this.session.usage.isAboutToClose) this.#detach(true, error);
    this.end();
  }

  /** The peer sent a detach. */
  answerDetach(isClosing: boolean): void {
    this.#detach(isClosing, undefined);
    this.end({ isClosing });
  }

  /** Ends the link without a frame, as when its session has gone. */
  end(byPeer?: { readonly isClosing: boolean }): void {
    if (this.state === "closed") return;
    this.state = "closed";
    this.discard();
    for (const listener of this.#closeListeners) listener(byPeer);
  }

  protected abstract discard(): void;

  protected answer(reply: AttachReply): void {
    const weSend = this.remote.role === "receiver";
    const attach: Attach = {
      ...this.remote,
      role: weSend ? "sender" : "receiver",
      initialDeliveryCount: weSend ? 0 : undefined,
      maxMessageSize: undefined,
      offeredCapabilities: null,
      desiredCapabilities: null,
      properties: null,
      ...reply,
    };
    // Set first: a frame that is too large for the peer closes everything.
    this.state = "open";
    this.session.frame((encoder) => writeAttach(encoder, attach));
  }

  #detach(isClosing: boolean, error: AmqpError | undefined): void {
    if (this.state === "closed") return;
    // An attach without termini tells the peer that a refusal follows (2.6.3).
    if (this.state === "requested") this.answer({ source: undefined, target: undefined });
    this.session.frame((encoder, bytesMax) =>
      writeDetach(encoder, this.remote.handle, isClosing, error, bytesMax),
    );
  }
}
