/**
 * The frame bodies of AMQP 1.0 (2.7), as a listening peer reads and writes them.
 * Every field is written, trailing nulls included: the Python SDK reads them by position.
 */

import { Code, Descriptor, UINT_MAX } from "./codes.ts";
import { type DeliveryState, readDeliveryState, writeDeliveryState, writeError } from "./delivery-state.ts";
import type { Encoder } from "./encoder.ts";
import type { FieldReader } from "./field-reader.ts";
import { limits } from "./limits.ts";
import { type AmqpError, ProtocolError, required } from "./protocol-error.ts";
import { readTerminus, type Terminus, terminusValue } from "./terminus.ts";
import { type AmqpValue, asFields, ubyte, ulong } from "./values.ts";

export type Role = "sender" | "receiver";
export const SenderSettleMode = { unsettled: 0, settled: 1, mixed: 2 } as const;

export interface Open {
  readonly containerId: string;
  readonly hostname: string | undefined;
  readonly maxFrameSize: number;
  readonly idleTimeoutMs: number;
  readonly properties: ReadonlyMap<string, AmqpValue>;
}

export function readOpen(fields: FieldReader): Open {
  const containerId = required(fields.text(), "container-id");
  const hostname = fields.text();
  const maxFrameSize = fields.unsigned() ?? UINT_MAX;
  fields.skip(); // channel-max: we only answer on channels that the peer chose
  const idleTimeoutMs = fields.unsigned() ?? 0;
  fields.skip(4); // locales and capabilities
  return { containerId, hostname, maxFrameSize, idleTimeoutMs, properties: asFields(fields.value()) };
}

export interface LocalOpen {
  readonly containerId: string;
  readonly offeredCapabilities: AmqpValue;
  readonly properties: AmqpValue;
}

export function writeOpen(encoder: Encoder, open: LocalOpen, frameBytesMax: number): void {
  const mark = encoder.beginCompound(Descriptor.open);
  encoder.string(open.containerId);
  encoder.null(); // hostname
  encoder.uint(frameBytesMax);
  encoder.value({ type: "ushort", value: limits.channelMax });
  encoder.uint(limits.idleTimeoutMs);
  encoder.nulls(2); // locales
  encoder.value(open.offeredCapabilities);
  encoder.null(); // desired-capabilities
  encoder.value(open.properties);
  encoder.endCompound(mark, 10);
}

export interface Begin {
  readonly remoteChannel: number | undefined;
  readonly nextOutgoingId: number;
  readonly incomingWindow: number;
  readonly outgoingWindow: number;
}

export function readBegin(fields: FieldReader): Begin {
  return {
    remoteChannel: fields.unsigned(),
    nextOutgoingId: required(fields.unsigned(), "next-outgoing-id"),
    incomingWindow: required(fields.unsigned(), "incoming-window"),
    outgoingWindow: required(fields.unsigned(), "outgoing-window"),
  };
}

export function writeBegin(encoder: Encoder, begin: Begin & { remoteChannel: number }): void {
  const mark = encoder.beginCompound(Descriptor.begin);
  encoder.value({ type: "ushort", value: begin.remoteChannel });
  encoder.uint(begin.nextOutgoingId);
  encoder.uint(begin.incomingWindow);
  encoder.uint(begin.outgoingWindow);
  encoder.uint(UINT_MAX); // handle-max: links are limited by their count instead
  encoder.nulls(3); // capabilities and properties
  encoder.endCompound(mark, 8);
}

export interface Attach {
  readonly name: string;
  readonly handle: number;
  readonly role: Role;
  readonly senderSettleMode: number;
  readonly receiverSettleMode: number;
  readonly source: Terminus | undefined;
  readonly target: Terminus | undefined;
  readonly initialDeliveryCount: number | undefined;
  readonly maxMessageSize: number | undefined;
  readonly offeredCapabilities: AmqpValue;
  readonly desiredCapabilities: AmqpValue;
  readonly properties: AmqpValue;
  /** About how much memory it holds. */
  readonly heldBytes: number;
}

export function readAttach(fields: FieldReader): Attach {
  const name = required(fields.text(), "name");
  const handle = required(fields.unsigned(), "handle");
  const role = readRole(fields);
  const senderSettleMode = fields.unsigned() ?? SenderSettleMode.mixed;
  const receiverSettleMode = fields.unsigned() ?? 0;
  const source = readTerminus(fields);
  const target = readTerminus(fields);
  if (senderSettleMode > SenderSettleMode.mixed || receiverSettleMode > 1) {
    throw new ProtocolError("amqp:invalid-field", "A settle mode is unknown.");
  }
  fields.skip(); // unsettled: links are never resumed
  fields.skip(); // incomplete-unsettled
  // No spread: it would give each link's attach a hidden class of its own, which is larger than the attach.
  return {
    name,
    handle,
    role,
    senderSettleMode,
    receiverSettleMode,
    source,
    target,
    initialDeliveryCount: fields.unsigned(),
    maxMessageSize: fields.unsigned(),
    offeredCapabilities: fields.value(),
    desiredCapabilities: fields.value(),
    properties: fields.value(),
    heldBytes: fields.decoder.bytes.length + fields.decoder.valueCount * limits.valueBytes,
  };
}

export function writeAttach(encoder: Encoder, attach: Attach): void {
  const mark = encoder.beginCompound(Descriptor.attach);
  encoder.string(attach.name);
  encoder.uint(attach.handle);
  encoder.boolean(attach.role === "receiver");
  encoder.value(ubyte(attach.senderSettleMode));
  encoder.value(ubyte(attach.receiverSettleMode));
  encoder.value(terminusValue(attach.source));
  encoder.value(terminusValue(attach.target));
  encoder.null(); // unsettled
  encoder.boolean(false); // incomplete-unsettled
  encoder.uint(attach.initialDeliveryCount);
  encoder.value(attach.maxMessageSize === undefined ? null : ulong(attach.maxMessageSize));
  encoder.value(attach.offeredCapabilities);
  encoder.value(attach.desiredCapabilities);
  encoder.value(attach.properties);
  encoder.endCompound(mark, 14);
}

export interface LinkFlow {
  readonly handle: number | undefined;
  readonly deliveryCount: number | undefined;
  readonly linkCredit: number | undefined;
  readonly drain: boolean;
}

export interface SessionFlow {
  readonly nextIncomingId: number | undefined;
  readonly incomingWindow: number;
  readonly nextOutgoingId: number;
  readonly outgoingWindow: number;
}

export interface Flow extends SessionFlow, LinkFlow {
  readonly echo: boolean;
}

export function readFlow(fields: FieldReader): Flow {
  const nextIncomingId = fields.unsigned();
  const incomingWindow = required(fields.unsigned(), "incoming-window");
  const nextOutgoingId = required(fields.unsigned(), "next-outgoing-id");
  const outgoingWindow = required(fields.unsigned(), "outgoing-window");
  const handle = fields.unsigned();
  const deliveryCount = fields.unsigned();
  const linkCredit = fields.unsigned();
  fields.skip(); // available
  const drain = fields.flag();
  const echo = fields.flag();
  return {
    nextIncomingId,
    incomingWindow,
    nextOutgoingId,
    outgoingWindow,
    handle,
    deliveryCount,
    linkCredit,
    drain,
    echo,
  };
}

export function writeFlow(encoder: Encoder, session: SessionFlow, link: LinkFlow | undefined): void {
  const mark = encoder.beginCompound(Descriptor.flow);
  encoder.uint(session.nextIncomingId);
  encoder.uint(session.incomingWindow);
  encoder.uint(session.nextOutgoingId);
  encoder.uint(session.outgoingWindow);
  encoder.uint(link?.handle);
  encoder.uint(link?.deliveryCount);
  encoder.uint(link?.linkCredit);
  encoder.null(); // available
  encoder.boolean(link?.drain ?? false);
  encoder.boolean(false); // echo
  encoder.null(); // properties
  encoder.endCompound(mark, 11);
}

export interface Transfer {
  readonly handle: number;
  readonly deliveryId: number | undefined;
  readonly messageFormat: number | undefined;
  readonly settled: boolean;
  readonly more: boolean;
  readonly state: DeliveryState | undefined;
  readonly aborted: boolean;
}

export function readTransfer(fields: FieldReader): Transfer {
  const handle = required(fields.unsigned(), "handle");
  const deliveryId = fields.unsigned();
  fields.skip(); // delivery-tag: only resuming a link would need it
  const messageFormat = fields.unsigned();
  const settled = fields.flag();
  const more = fields.flag();
  fields.skip(); // rcv-settle-mode
  const state = readDeliveryState(fields);
  fields.skip(); // resume
  return { handle, deliveryId, messageFormat, settled, more, state, aborted: fields.flag() };
}

export interface OutgoingTransfer {
  readonly handle: number;
  readonly id: number;
  readonly isSettled: boolean;
}

/** A transfer's fields around its tag. The handle and id are full-width, so that they can be filled in. */
const TRANSFER_FRONT = Buffer.of(Code.uint, 0, 0, 0, 0, Code.uint, 0, 0, 0, 0, Code.binary8, 0);
const TransferHole = { handle: 1, id: 6, tagSize: 11, settled: 1, more: 2 } as const;
/** message-format, settled, more, rcv-settle-mode, state, resume, aborted and batchable. */
const TRANSFER_BACK = Buffer.of(
  Code.uint0,
  Code.false,
  Code.false,
  Code.null,
  Code.null,
  Code.false,
  Code.false,
  Code.false,
);

/** Writes a last transfer, and returns where its `more` flag is, for when the payload does not fit. */
export function writeTransfer(encoder: Encoder, transfer: OutgoingTransfer, tag: Uint8Array): number {
  const mark = encoder.beginCompound(Descriptor.transfer);
  const front = encoder.all(TRANSFER_FRONT);
  encoder.setUint32(front + TransferHole.handle, transfer.handle);
  encoder.setUint32(front + TransferHole.id, transfer.id);
  encoder.bytes[front + TransferHole.tagSize] = tag.length;
  encoder.all(tag);
  const back = encoder.all(TRANSFER_BACK);
  if (transfer.isSettled) encoder.bytes[back + TransferHole.settled] = Code.true;
  encoder.endCompound(mark, 11);
  return back + TransferHole.more;
}

export interface Disposition {
  readonly role: Role;
  readonly first: number;
  last: number;
  readonly settled: boolean;
  readonly state: DeliveryState | undefined;
}

export function readDisposition(fields: FieldReader): Disposition {
  const role = readRole(fields);
  const first = required(fields.unsigned(), "first");
  const last = fields.unsigned() ?? first;
  // Read as a range that wraps, this would settle nearly everything.
  if (((last - first) | 0) < 0)
    throw new ProtocolError("amqp:invalid-field", "A range ends before it starts.");
  return { role, first, last, settled: fields.flag(), state: readDeliveryState(fields) };
}

export function writeDisposition(encoder: Encoder, disposition: Disposition, frameBytesMax: number): void {
  const mark = encoder.beginCompound(Descriptor.disposition);
  encoder.boolean(disposition.role === "receiver");
  encoder.uint(disposition.first);
  encoder.uint(disposition.last);
  encoder.boolean(disposition.settled);
  writeDeliveryState(encoder, disposition.state, frameBytesMax);
  encoder.boolean(false); // batchable
  encoder.endCompound(mark, 6);
}

export function writeDetach(
  encoder: Encoder,
  handle: number,
  closed: boolean,
  error: AmqpError | undefined,
  frameBytesMax: number,
): void {
  const mark = encoder.beginCompound(Descriptor.detach);
  encoder.uint(handle);
  encoder.boolean(closed);
  writeError(encoder, error, frameBytesMax);
  encoder.endCompound(mark, 3);
}

export function writeEnding(
  encoder: Encoder,
  kind: "end" | "close",
  error: AmqpError | undefined,
  frameBytesMax: number,
): void {
  const mark = encoder.beginCompound(Descriptor[kind]);
  writeError(encoder, error, frameBytesMax);
  encoder.endCompound(mark, 1);
}

function readRole(fields: FieldReader): Role {
  return fields.flag() ? "receiver" : "sender";
}
