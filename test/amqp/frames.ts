/** Frames as a client writes and reads them. The field lists come from the standard, not from the engine. */

import { Decoder } from "../../src/amqp/decoder.ts";
import { encode } from "../../src/amqp/encoder.ts";
import { described, list, symbol, ubyte, uint } from "../../src/amqp/values.ts";

export const AMQP_HEADER = Buffer.from("AMQP\x00\x01\x00\x00", "latin1");
export const SASL_HEADER = Buffer.from("AMQP\x03\x01\x00\x00", "latin1");

const COMPOSITES = {
  open: [
    0x10,
    "containerId hostname maxFrameSize channelMax idleTimeOut outgoingLocales incomingLocales offered desired properties",
  ],
  begin: [
    0x11,
    "remoteChannel nextOutgoingId incomingWindow outgoingWindow handleMax offered desired properties",
  ],
  attach: [
    0x12,
    "name handle role sndSettleMode rcvSettleMode source target unsettled incompleteUnsettled initialDeliveryCount maxMessageSize offered desired properties",
  ],
  flow: [
    0x13,
    "nextIncomingId incomingWindow nextOutgoingId outgoingWindow handle deliveryCount linkCredit available drain echo properties",
  ],
  transfer: [
    0x14,
    "handle deliveryId deliveryTag messageFormat settled more rcvSettleMode state resume aborted batchable",
  ],
  disposition: [0x15, "role first last settled state batchable"],
  detach: [0x16, "handle closed error"],
  end: [0x17, "error"],
  close: [0x18, "error"],
  error: [0x1d, "condition description info"],
  received: [0x23, "sectionNumber sectionOffset"],
  accepted: [0x24, ""],
  rejected: [0x25, "error"],
  released: [0x26, ""],
  modified: [0x27, "deliveryFailed undeliverableHere annotations"],
  source: [
    0x28,
    "address durable expiryPolicy timeout dynamic nodeProperties distributionMode filter defaultOutcome outcomes capabilities",
  ],
  target: [0x29, "address durable expiryPolicy timeout dynamic nodeProperties capabilities"],
  coordinator: [0x30, "capabilities"],
  saslMechanisms: [0x40, "mechanisms"],
  saslInit: [0x41, "mechanism response hostname"],
  saslChallenge: [0x42, "challenge"],
  saslResponse: [0x43, "response"],
  saslOutcome: [0x44, "code data"],
  header: [0x70, "durable priority ttl firstAcquirer deliveryCount"],
  properties: [
    0x73,
    "messageId userId to subject replyTo correlationId contentType contentEncoding absoluteExpiryTime creationTime groupId groupSequence replyToGroupId",
  ],
};
const SECTIONS = {
  header: 0x70,
  deliveryAnnotations: 0x71,
  annotations: 0x72,
  properties: 0x73,
  application: 0x74,
  data: 0x75,
  value: 0x77,
};
const KINDS = new Map(Object.entries(COMPOSITES).map(([kind, [code]]) => [code, kind]));

export const fieldNames = (kind) => COMPOSITES[kind][1].split(" ").filter(Boolean);

/** A described list without its trailing nulls. A bare number is a uint. */
export function composite(kind, fields = {}) {
  const items = fieldNames(kind).map((name) => {
    const value = fields[name] ?? null;
    if (typeof value !== "number") return value;
    return name.endsWith("SettleMode") ? ubyte(value) : uint(value);
  });
  while (items.at(-1) === null) items.pop();
  return described(COMPOSITES[kind][0], list(items));
}

export function frameOf(body: Buffer, channel = 0, type = 0) {
  const header = Buffer.from([0, 0, 0, 0, 2, type, channel >> 8, channel]);
  header.writeUInt32BE(body.length + 8);
  return Buffer.concat([header, body]);
}

/** `channel` and `payload` may be given among the fields. */
export function frame(kind, { channel = 0, payload = Buffer.alloc(0), ...fields } = {}) {
  const body = Buffer.concat([encode(composite(kind, fields)), payload]);
  return frameOf(body, channel, kind.startsWith("sasl") ? 1 : 0);
}

export function saslInit(mechanism, response?) {
  return frame("saslInit", { mechanism: symbol(mechanism), response: response && Buffer.from(response) });
}

/** Composites become objects with named fields, and `typed` holds the same fields with their types. */
export function plain(value) {
  if (value === null || typeof value !== "object" || Buffer.isBuffer(value)) return value;
  if (value.type === "map") return Object.fromEntries(value.entries.map((entry) => entry.map(plain)));
  if (value.items) return value.items.map(plain);
  if (value.type !== "described") return value.value;
  const kind = KINDS.get(Number(value.descriptor.value));
  if (!kind) return value;
  const { items } = value.value;
  const typed = Object.fromEntries(fieldNames(kind).map((name, at) => [name, items[at] ?? null]));
  const fields = Object.entries(typed).map(([name, item]) => [name, plain(item)]);
  return { ...Object.fromEntries(fields), kind, typed, fieldCount: items.length };
}

export function encodeMessage(sections) {
  const present = Object.keys(SECTIONS).filter((name) => name in sections);
  const values = present.map((name) =>
    name in COMPOSITES ? composite(name, sections[name]) : described(SECTIONS[name], sections[name]),
  );
  return Buffer.concat(values.map(encode));
}

/** Each section by name, with every type kept. `starts` holds the first three bytes of each. */
export function decodeMessage(bytes: Buffer) {
  const message = { starts: [] };
  for (const decoder = new Decoder(bytes); !decoder.atEnd; ) {
    message.starts.push(bytes.toString("hex", decoder.offset, decoder.offset + 3));
    const section = decoder.value();
    const name = Object.keys(SECTIONS).find((key) => SECTIONS[key] === Number(section.descriptor.value));
    message[name] = name in COMPOSITES ? plain(section).typed : section.value;
  }
  return message;
}

/** Cuts the server's bytes into frames. */
export class FrameParser {
  #rest = Buffer.alloc(0);

  parse(chunk: Buffer) {
    const frames = [];
    let bytes = Buffer.concat([this.#rest, chunk]);
    while (bytes.length >= 8) {
      const isHeader = bytes.toString("latin1", 0, 4) === "AMQP";
      const size = isHeader ? 8 : bytes.readUInt32BE();
      if (size < 8) throw new Error(`The server sent a frame of ${size} bytes.`);
      if (size > bytes.length) break;
      const whole = bytes.subarray(0, size);
      frames.push(isHeader ? { kind: whole[4] === 3 ? "saslHeader" : "amqpHeader" } : parseFrame(whole));
      bytes = bytes.subarray(size);
    }
    this.#rest = bytes;
    return frames;
  }
}

function parseFrame(bytes: Buffer) {
  if (bytes.length === 8) return { kind: "heartbeat" };
  const decoder = new Decoder(bytes, bytes[4] * 4);
  const body = plain(decoder.value());
  return { ...body, bytes, channel: bytes.readUInt16BE(6), payload: bytes.subarray(decoder.offset) };
}

export const WINDOWS = { incomingWindow: 1_000_000, nextOutgoingId: 0, outgoingWindow: 1_000_000 };

/** `role` is true when the client receives. */
export function attachFields(handle, role, address, fields = {}) {
  return {
    name: `link-${handle}`,
    handle,
    role,
    source: composite("source", { address: role ? address : "client" }),
    target: composite("target", { address: role ? "client" : address }),
    ...fields,
  };
}

export const kindsOf = (frames) => frames.map(({ kind }) => kind);
