/**
 * Says what Azure.Messaging.ServiceBus says, frame for frame, as read from its source and that of
 * Microsoft.Azure.Amqp. It fails on what they would throw on.
 */

import { expect } from "vitest";
import {
  described,
  int,
  list,
  stringMap,
  symbol,
  symbolMap,
  timestamp,
  uint,
} from "../../src/amqp/values.ts";
import { AMQP_HEADER, composite, encodeMessage, frame, SASL_HEADER, saslInit } from "../amqp/frames.ts";
import { START_MS, useServer } from "../amqp/raw-client.ts";

export const FRAME_BYTES = 65_536;
export const UNLIMITED = 0xffff_ffff;
export const IDLE_TIMEOUT_MS = 60_000;
export const SESSION_FILTER = "com.microsoft:session-filter";
const WINDOW = 5000;
const REPLY_CREDIT = 50;
const TIMEOUT = { "com.microsoft:timeout": uint(59_000) };

export const text = (body: string, sections = {}) => ({ ...sections, data: Buffer.from(body) });
export const inSession = (groupId) => text(groupId, { properties: { groupId } });
export const bodyOf = ({ message }) => message.data.toString();
export const inTransaction = (id, outcome = null) => described(0x34, list([id, outcome]));

/** A map's values by their keys, which must be strings: .NET does not find a symbol under a string. */
export function byString({ entries }) {
  expect(entries.filter(([key]) => typeof key !== "string")).toEqual([]);
  return Object.fromEntries(entries);
}

export async function useDotnet(options = {}) {
  const server = await useServer(options);
  const connect = async (sas = server.token("amqp://localhost")) => {
    const client = new DotnetClient(await server.dial(), sas);
    await client.open();
    return client;
  };
  return { ...server, connect, dotnet: await connect() };
}

export class DotnetClient {
  #sas;
  #cbs;
  #nextChannel = 0;
  /** The raw client finds a link's frames by handle and a delivery's by id, so both are unique on the connection. */
  #nextHandle = 0;
  #nextDeliveryId = 0;

  constructor(raw, sas) {
    this.raw = raw;
    this.#sas = sas;
  }

  /** Each step waits for the one before it. */
  async open() {
    const { raw } = this;
    raw.write(SASL_HEADER);
    expect((await raw.next("saslMechanisms")).mechanisms).toContain("MSSBCBS");
    raw.write(saslInit("MSSBCBS"));
    expect((await raw.next("saslOutcome")).code).toBe(0);
    const limits = {
      maxFrameSize: FRAME_BYTES,
      channelMax: { type: "ushort", value: 8191 },
      idleTimeOut: IDLE_TIMEOUT_MS,
    };
    const properties = symbolMap({ product: "Azure.Messaging.ServiceBus", version: "7.20.1" });
    raw.write(
      AMQP_HEADER,
      frame("open", { containerId: "dotnet", hostname: "localhost", ...limits, properties }),
    );
    this.opened = await raw.next("open");
  }

  /** Transfer ids start at 1, though delivery ids start at 0. */
  async begin(incomingWindow = WINDOW) {
    const session = {
      channel: this.#nextChannel++,
      incomingWindow,
      nextOutgoingId: 1,
      outgoingWindow: WINDOW,
    };
    this.raw.send("begin", { ...session, handleMax: 262_143, properties: symbolMap({}) });
    const begun = await this.raw.next("begin", { remoteChannel: session.channel });
    return { ...session, nextIncomingId: begun.nextOutgoingId };
  }

  /** The audience has no port, and the signature is for the whole namespace. */
  async putToken(path, sas = this.#sas) {
    this.#cbs ??= await this.#node("$cbs", null);
    const application = {
      operation: "put-token",
      type: "servicebus.windows.net:sastoken",
      name: `amqp://localhost/${path}`,
      expiration: timestamp(START_MS + 3_600_000),
    };
    return byString((await this.#cbs(application, sas)).application);
  }

  async sender(path, { session = undefined, properties = {} } = {}) {
    await this.#authorize(path);
    return this.#attachSender(session ?? (await this.begin()), {
      initialDeliveryCount: 0,
      source: composite("source", { address: "sender-identifier" }),
      target: composite("target", { address: `/${encodeURI(path)}` }),
      properties: symbolMap({ ...TIMEOUT, ...properties }),
    });
  }

  /** Under peek-lock the send mode is left at mixed. No credit is given until a receive is asked for. */
  async requestReceiver(path, { deletes = false, filter = {}, session = undefined } = {}) {
    await this.#authorize(path);
    return this.#requestLink(session ?? (await this.begin(UNLIMITED)), {
      role: true,
      ...(deletes ? { sndSettleMode: 1 } : { rcvSettleMode: 1 }),
      source: composite("source", { address: `/${encodeURI(path)}`, filter: symbolMap(filter) }),
      target: composite("target", { address: "receiver-identifier" }),
      properties: symbolMap(TIMEOUT),
    });
  }

  async receiver(path, options = {}) {
    return this.attached(await this.requestReceiver(path, options));
  }

  /** Resolves to a function that makes a request. A request may be part of a transaction. */
  async management(path) {
    await this.#authorize(`${path}/$management`);
    const properties = symbolMap({ ...TIMEOUT, "com.microsoft:entity-type": "entity-mgmt" });
    const request = await this.#node(`${path}/$management`, properties);
    return async (operation, fields, transactionId?) => {
      const application = {
        operation: `com.microsoft:${operation}`,
        "com.microsoft:server-timeout": uint(60_000),
        "com.microsoft:tracking-id": "0f8fad5b-d9cb-469f-a165-70867728950e",
      };
      const reply = await request(application, stringMap(fields), transactionId);
      return { ...byString(reply.application), body: byString(reply.value) };
    };
  }

  /** The link has neither a token, an initial delivery count nor capabilities. */
  async controller() {
    const link = await this.#attachSender(await this.begin(), {
      source: composite("source", { address: "controller", distributionMode: symbol("move") }),
      target: composite("coordinator"),
    });
    const command = async (code, fields) =>
      (await this.send(link, { value: described(code, list(fields)) })).state;
    return {
      link,
      async declare() {
        const state = await command(0x31, []);
        expect(state).toEqual(described(0x33, list([expect.any(Buffer)])));
        return state.value.items[0];
      },
      discharge: (id, fails) => command(0x32, [id, fails]),
    };
  }

  /** A link is open if its remote terminus is present. Otherwise a detach must follow, whose error is thrown. */
  async attached(link) {
    const attach = await this.raw.next("attach", { name: link.name });
    if (!(link.isReceiver ? attach.source : attach.target)) {
      throw (await this.raw.next("detach", { handle: attach.handle, closed: true })).error;
    }
    if (link.isReceiver) expect(attach.typed.initialDeliveryCount).toEqual(uint(expect.any(Number)));
    return { ...link, attach, deliveryCount: attach.initialDeliveryCount };
  }

  /** Resolves to the disposition, which must settle the message. */
  async send(link, message, fields = {}) {
    const first = this.#transfer(link, message, {
      deliveryTag: Buffer.alloc(4, this.#nextDeliveryId),
      ...fields,
    });
    return this.raw.next("disposition", { channel: link.attach.channel, role: true, first, settled: true });
  }

  flow(link, linkCredit, fields = {}) {
    const { session, handle, deliveryCount } = link;
    this.raw.send("flow", {
      ...session,
      handle,
      deliveryCount,
      linkCredit,
      available: 0,
      echo: false,
      ...fields,
    });
  }

  async receive(link, count = 1) {
    this.flow(link, count);
    const deliveries = [];
    while (deliveries.length < count) deliveries.push(await this.take(link));
    return deliveries;
  }

  async take(link) {
    const delivery = await this.raw.receive(link.attach);
    link.deliveryCount++;
    link.session.nextIncomingId += delivery.frames.length;
    return delivery;
  }

  /** Neighbouring deliveries with one outcome go in one disposition. Resolves to the state given to each. */
  async settle({ session, attach }, deliveries, state) {
    const [first, last] = [deliveries[0].deliveryId, deliveries.at(-1).deliveryId];
    this.raw.send("disposition", {
      channel: session.channel,
      role: true,
      first,
      last,
      settled: false,
      state,
    });
    const states = [];
    while (states.length < deliveries.length) {
      const fields = { channel: attach.channel, role: false, first: first + states.length, settled: true };
      const answer = await this.raw.next("disposition", fields);
      for (let id = answer.first; id <= (answer.last ?? answer.first); id++) states.push(answer.state);
    }
    return states;
  }

  /** Detaches a link and ends its session, without waiting in between. */
  async close({ session: { channel }, handle, attach }) {
    this.raw.write(frame("detach", { channel, handle, closed: true }), frame("end", { channel }));
    expect((await this.raw.next("detach", { handle: attach.handle })).error).toBeNull();
    expect((await this.raw.next("end", { channel: attach.channel })).error).toBeNull();
  }

  async #authorize(path) {
    expect(await this.putToken(path)).toMatchObject({ "status-code": int(202) });
  }

  #requestLink(session, fields) {
    const handle = this.#nextHandle++;
    const name = `dotnet;1:${session.channel}:${handle}`;
    this.raw.send("attach", { channel: session.channel, name, handle, role: false, ...fields });
    return { session, handle, name, isReceiver: fields.role };
  }

  async #attachSender(session, fields) {
    return this.#credited(await this.attached(this.#requestLink(session, fields)));
  }

  async #credited(link) {
    const { deliveryCount, linkCredit } = await this.raw.next("flow", { handle: link.attach.handle });
    expect(deliveryCount ?? 0).toBe(0);
    expect(linkCredit).toBeGreaterThan(0);
    return link;
  }

  /** Only a delivery's first frame has its id, tag, format and state. */
  #transfer({ session, handle }, message, fields) {
    const deliveryId = this.#nextDeliveryId++;
    const bytes = Buffer.isBuffer(message) ? message : encodeMessage(message);
    const payloadBytes = FRAME_BYTES - 100;
    for (let start = 0; start < bytes.length; start += payloadBytes) {
      const opening = start === 0 && { deliveryId, messageFormat: 0, batchable: true, ...fields };
      const payload = bytes.subarray(start, start + payloadBytes);
      const more = start + payloadBytes < bytes.length;
      this.raw.send("transfer", {
        channel: session.channel,
        handle,
        more,
        resume: false,
        aborted: false,
        ...opening,
        payload,
      });
      session.nextOutgoingId++;
    }
    return deliveryId;
  }

  /** Both links are pre-settled and attach together. The sender has no address of its own and no delivery count. */
  async #node(address, properties) {
    const session = await this.begin();
    const replyTo = `${session.channel}`.padStart(32, "a");
    const common = { sndSettleMode: 1, properties };
    const asked = [
      { ...common, source: composite("source"), target: composite("target", { address }) },
      {
        ...common,
        role: true,
        source: composite("source", { address }),
        target: composite("target", { address: replyTo }),
      },
    ].map((fields) => this.#requestLink(session, fields));
    const requests = await this.#credited(await this.attached(asked[0]));
    const replies = await this.attached(asked[1]);

    return async (application, value, transactionId?) => {
      if (replies.deliveryCount % REPLY_CREDIT === 0) this.flow(replies, REPLY_CREDIT);
      const messageId = `request${replies.deliveryCount}`;
      const message = { properties: { messageId, replyTo }, application: stringMap(application), value };
      const state = transactionId && inTransaction(transactionId);
      this.#transfer(requests, message, { deliveryTag: Buffer.alloc(0), settled: true, state });
      const reply = (await this.take(replies)).message;
      expect(reply.properties.correlationId).toBe(messageId);
      return reply;
    };
  }
}
