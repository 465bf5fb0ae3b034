/** An AMQP client that sends exactly what a test tells it to, and shows every type that comes back. */

import { once } from "node:events";
import { connect } from "node:net";
import { expect, onTestFinished } from "vitest";
import { uuidToText } from "../../src/amqp/uuid.ts";
import { stringMap, uuid } from "../../src/amqp/values.ts";
import { signSas } from "../../src/auth/sas.ts";
import { startHost } from "../../src/host/host.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";
import {
  AMQP_HEADER,
  attachFields,
  composite,
  decodeMessage,
  encodeMessage,
  FrameParser,
  frame,
  SASL_HEADER,
  saslInit,
  WINDOWS,
} from "./frames.ts";

/** The present, since all tests share the certificates that a server makes. Tokens count whole seconds. */
export const START_MS = Math.floor(Date.now() / 1000) * 1000;

/** A Busway whose two clocks are manual. The test fails if it logs a fault of its own. */
export async function useServer(options = {}, surroundings = {}) {
  const realClock = new ManualClock(START_MS);
  const faults = [];
  const log = { info() {}, warn() {}, error: (fields) => faults.push(fields.err ?? fields) };
  const settings = { clock: "manual", queues: [{ name: "q" }], log, ...options };
  const host = await startHost(settings, { realClock, ...surroundings });
  onTestFinished(async () => {
    await host.close();
    expect(faults).toEqual([]);
  });
  const [port] = host.sharedPorts;
  const [{ name: keyName, primaryKey: key }] = host.defaultNamespace.description.authorizationRules;
  const dial = async () => {
    const socket = connect({ port, host: "127.0.0.1", noDelay: true });
    onTestFinished(() => void socket.destroy());
    await once(socket, "connect");
    return new RawClient(socket);
  };
  return {
    host,
    faults,
    realClock,
    clock: host.clock,
    dial,
    /** Open, with a session on channel 0, and no rights yet. */
    anonymous: async (open = {}) => (await dial()).handshake(saslInit("MSSBCBS"), open),
    /** Open, with a session on channel 0, and the root key's rights. */
    root: async (open = {}) => (await dial()).handshake(saslInit("PLAIN", `\0${keyName}\0${key}`), open),
    token: (resource, fields = {}) =>
      signSas({ resource, keyName, key, expiresAtMs: realClock.now() + 3_600_000, ...fields }),
  };
}

export class RawClient {
  readonly socket;
  /** Received, and not yet taken by `next`. */
  readonly frames = [];
  readonly ended: Promise<void>;
  #wake = () => {};
  #nextHandle = 0;
  #nextDeliveryId = 0;

  constructor(socket) {
    const parser = new FrameParser();
    this.socket = socket;
    this.ended = new Promise((resolve) => socket.on("close", resolve));
    socket.on("error", () => socket.destroy());
    socket.on("close", () => this.#wake());
    socket.on("data", (chunk) => {
      for (const parsed of parser.parse(chunk)) this.frames.push(parsed);
      this.#wake();
    });
  }

  write(...chunks: Buffer[]) {
    this.socket.write(Buffer.concat(chunks));
  }

  send(kind, fields = {}) {
    this.write(frame(kind, fields));
  }

  /** Takes the first frame of that kind with those fields. Only one call may wait at a time. */
  async next(kind, fields = {}) {
    const matches = (one) =>
      one.kind === kind && Object.entries(fields).every(([name, value]) => one[name] === value);
    for (;;) {
      const at = this.frames.findIndex(matches);
      if (at >= 0) return this.frames.splice(at, 1)[0];
      if (this.socket.destroyed)
        throw new Error(`No ${kind} came: ${this.frames.at(-1)?.error?.description}`);
      await new Promise((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  /** Resolves when the server has handled all that was sent. */
  async roundTrip() {
    this.send("flow", { ...WINDOWS, echo: true });
    await this.next("flow", { handle: null });
  }

  async handshake(init, open = {}) {
    const opening = frame("open", { containerId: "raw", hostname: "localhost", ...open });
    this.write(SASL_HEADER, init, AMQP_HEADER, opening, frame("begin", WINDOWS));
    await this.next("begin");
    return this;
  }

  /** Sends an attach without waiting, and returns its handle. */
  requestLink(role, address, fields = {}) {
    const handle = this.#nextHandle++;
    this.send("attach", attachFields(handle, role, address, fields));
    return handle;
  }

  /** Resolves to the server's attach, once there is credit. */
  async sender(address, fields = {}) {
    const attach = await this.#attached(this.requestLink(false, address, fields));
    await this.next("flow", { handle: attach.handle });
    return attach;
  }

  async receiver(address, { credit = 100, ...fields } = {}) {
    const handle = this.requestLink(true, address, fields);
    this.flow(handle, { linkCredit: credit, channel: fields.channel });
    return this.#attached(handle);
  }

  /** Attaches a link that must be refused, and resolves to the error. */
  async refusal(role, address, fields = {}) {
    const handle = this.requestLink(role, address, fields);
    expect(await this.next("attach", { handle })).toMatchObject({ source: null, target: null });
    return (await this.next("detach", { handle, closed: true })).error;
  }

  flow(handle, fields) {
    this.send("flow", { ...WINDOWS, handle, deliveryCount: 0, ...fields });
  }

  /** Sends a message, given as bytes or as sections, and returns its delivery id. */
  transfer({ handle, channel }, message, fields = {}) {
    const deliveryId = this.#nextDeliveryId++;
    const payload = Buffer.isBuffer(message) ? message : encodeMessage(message);
    this.send("transfer", {
      channel,
      handle,
      deliveryId,
      deliveryTag: Buffer.alloc(0),
      messageFormat: 0,
      payload,
      ...fields,
    });
    return deliveryId;
  }

  /** Sends a message and resolves to its disposition. */
  deliver(link, message, fields = {}) {
    return this.next("disposition", { role: true, first: this.transfer(link, message, fields) });
  }

  async receive({ handle }) {
    const frames = [await this.next("transfer", { handle })];
    while (frames.at(-1).more) frames.push(await this.next("transfer", { handle }));
    const bytes = Buffer.concat(frames.map(({ payload }) => payload));
    return { ...frames[0], frames, message: decodeMessage(bytes) };
  }

  /** Leaves the delivery unsettled, and resolves to the server's answer. */
  settle({ deliveryId }, kind, fields = {}) {
    this.send("disposition", { role: true, first: deliveryId, state: composite(kind, fields) });
    return this.next("disposition", { role: false, first: deliveryId });
  }

  /** Attaches to `$cbs` or a `$management`, and resolves to a function that makes a request. */
  async node(address) {
    const requests = await this.sender(address);
    const replies = await this.receiver(address, { credit: 100_000 });
    return async (application, value) => {
      const properties = { messageId: "request", replyTo: "client" };
      this.transfer(requests, { properties, application: stringMap(application), value }, { settled: true });
      const { message } = await this.receive(replies);
      const body = message.value?.entries && Object.fromEntries(message.value.entries);
      return { ...Object.fromEntries(message.application.entries), body };
    };
  }

  async #attached(handle) {
    const attach = await this.next("attach", { handle });
    if (attach.source || attach.target) return attach;
    throw new Error(`The link was refused: ${(await this.next("detach", { handle })).error.description}`);
  }
}

/** A map's values by their keys, which must be symbols, each used once. */
export function bySymbol({ entries }) {
  expect(entries.filter(([key]) => key.type !== "symbol")).toEqual([]);
  const fields = Object.fromEntries(entries.map(([key, value]) => [key.value, value]));
  expect(Object.keys(fields)).toHaveLength(entries.length);
  return fields;
}

/** The lock token in a delivery tag, whose first three groups are reversed. */
export function tokenOf(tag: Buffer) {
  const order = [3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15];
  return uuid(uuidToText(Buffer.from(order.map((at) => tag[at]))));
}
