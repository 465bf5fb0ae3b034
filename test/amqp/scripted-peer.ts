import { Connection } from "../../src/amqp/connection.ts";
import { ACCEPTED } from "../../src/amqp/delivery-state.ts";
import { IncomingLink } from "../../src/amqp/incoming-link.ts";
import { joinPayload, payloadOf } from "../../src/amqp/payload.ts";
import { addressOf } from "../../src/amqp/terminus.ts";
import { AMQP_HEADER, attachFields, FrameParser, frame, WINDOWS } from "./frames.ts";

/** The engine under the smallest of brokers: one queue, at every address but `missing` and `later`. */
export class Engine {
  readonly queue = [];
  readonly received = [];
  readonly outcomes = [];
  readonly links = [];
  readonly closings = [];
  readonly passwords = [];
  readonly connection: Connection;
  holdsMessages = false;
  holdsPassword = false;
  creditWindow = 8;
  maxMessageSize = 8 * 1024 * 1024;
  readonly #parser = new FrameParser();

  constructor(onOutput = () => {}) {
    const local = { containerId: "engine", offeredCapabilities: null, properties: null };
    this.connection = new Connection(local, {
      onOutput,
      onOpen() {},
      onClosed: (error) => this.closings.push(error?.condition),
      onAttach: (link) => this.#attach(link),
      onPassword: (credentials) => {
        this.passwords.push(credentials);
        if (!this.holdsPassword) this.connection.finishSasl(credentials.password === "right");
      },
    });
  }

  /** Feeds the bytes, and returns the frames that come out. */
  feed(...chunks: Buffer[]) {
    this.connection.receive(Buffer.concat(chunks));
    return this.#parser.parse(Buffer.concat(this.connection.takeOutput()));
  }

  send(kind, fields = {}) {
    return this.feed(frame(kind, fields));
  }

  flow(fields) {
    return this.send("flow", { ...WINDOWS, handle: 0, deliveryCount: 0, ...fields });
  }

  #attach(link) {
    this.links.push(link);
    const isIncoming = link instanceof IncomingLink;
    const address = addressOf(isIncoming ? link.remote.target : link.remote.source);
    if (address === "missing") link.close({ condition: "amqp:not-found", message: "é".repeat(2000) });
    else if (address !== "later") this.accept(link);
  }

  accept(link) {
    link.accept({
      maxMessageSize: link instanceof IncomingLink ? this.maxMessageSize : undefined,
      creditWindow: this.creditWindow,
      onMessage: (delivery) => {
        this.received.push({ ...delivery, body: joinPayload(delivery) });
        if (!this.holdsMessages) link.settle(delivery, ACCEPTED);
      },
      onReady: () => {
        while (this.queue.length > 0 && link.canSend()) {
          const payload = payloadOf(this.queue.pop());
          link.useCredit();
          link.send({ tag: Buffer.alloc(16), encode: () => payload }, undefined);
        }
        if (this.queue.length === 0 || link.credit === 0) link.finishDrain();
      },
      onOutcome: (delivery, state, isSettled) => {
        this.outcomes.push([delivery.id, state?.kind]);
        if (!isSettled) link.settle(delivery, state);
      },
    });
  }
}

/** Open, with a session on channel 0. Given a role, also with a link at handle 0. */
export function opened({
  open = {},
  begin = {},
  role = undefined,
  attach = {},
  queue = [],
  ...settings
} = {}) {
  const engine = Object.assign(new Engine(), settings, { queue: queue.toReversed() });
  engine.feed(
    AMQP_HEADER,
    frame("open", { containerId: "peer", ...open }),
    frame("begin", { ...WINDOWS, ...begin }),
  );
  if (role) engine.send("attach", attachFields(0, role === "receiver", "q", attach));
  return engine;
}

export const bodies = (count) => Array(count).fill(Buffer.from("body"));
export const patterned = (size) => Buffer.alloc(size, "0123456789abcdefghijklmnopqrstuvwxyz!");
