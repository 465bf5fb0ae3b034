import { isUtf8 } from "node:buffer";
import { Code, Descriptor } from "../amqp/codes.ts";
import { Decoder } from "../amqp/decoder.ts";
import { FieldReader } from "../amqp/field-reader.ts";
import { joinPayload, NO_CHUNKS, type Payload, payloadSize, splitPayload } from "../amqp/payload.ts";
import { decodeError, ProtocolError } from "../amqp/protocol-error.ts";
import { type AmqpValue, asInteger, asText, type MapEntry, symbol, timestamp } from "../amqp/values.ts";
import { messagingErrors } from "../errors/messaging.ts";
import { type Quotas, quotasOfTier } from "../resources/quotas/quotas.ts";
import { Annotation, BROKER_ANNOTATIONS, HEADER_TTL_MS_MAX, TIME_MS_MAX } from "./annotations.ts";
import { checkBody } from "./body-check.ts";
import { Message, Property } from "./message.ts";
import { checkBatchSize, checkIdentifier, checkPropertiesSize, checkPropertySize } from "./message-limits.ts";
import { withSectionsInOrder } from "./section-order.ts";

/** The message format of a batch: each data section holds a whole message. */
export const BATCH_FORMAT = 0x80013700;

/** A message as a client sent it, checked so far that nothing later can fail to read it. */
export class IncomingMessage extends Message {
  readonly size: number;
  /** Infinity when the sender set none. */
  readonly ttlMs: number;
  readonly sessionId: string | undefined;
  scheduledAtMs: number | undefined = undefined;
  partitionKey: string | undefined = undefined;
  viaPartitionKey: string | undefined = undefined;
  /** The sender's own annotations, if it sent any. */
  keptAnnotations: MapEntry[] | undefined = undefined;
  keptDeliveryAnnotations: MapEntry[] | undefined = undefined;

  constructor(payload: Payload, quotas: Quotas) {
    super(payload);
    this.size = payloadSize(payload);
    checkPropertiesSize(quotas, this.bodyStart - payload.start);
    if (this.deliveryAnnotationsStart !== undefined)
      this.readDeliveryAnnotations(this.decoderAt(this.deliveryAnnotationsStart));
    const trailerStart = checkBody(payload, this.bodyStart);
    if (trailerStart !== undefined) this.takeTrailer(trailerStart, quotas);
    this.checkProperties(quotas);
    this.checkApplicationProperties(quotas);
    if (this.annotationItemCount > 0) this.readAnnotations(quotas);
    this.ttlMs = this.readTtl();
    this.sessionId = identifier(quotas, "SessionId", this.property(Property.groupId));
  }

  /** Cuts off the delivery annotations that follow the body, so that they are stored in their proper place. */
  private takeTrailer(start: number, quotas: Quotas): void {
    const [message, trailer] = splitPayload(this.payload, start);
    checkPropertiesSize(quotas, this.bodyStart - message.start + payloadSize(trailer));
    const decoder = new Decoder(joinPayload(trailer));
    decoder.descriptor();
    this.readDeliveryAnnotations(decoder);
    if (!decoder.atEnd || this.deliveryAnnotationsStart !== undefined)
      throw decodeError("A section is unknown, repeated or out of order.");
    this.payload = message;
  }

  private readDeliveryAnnotations(decoder: Decoder): void {
    const items = new FieldReader(decoder, "map");
    const kept = new Map<string | AmqpValue, AmqpValue>();
    while (!decoder.atEnd) {
      const [key, value] = [decoder.value(), decoder.value()];
      if (isKept(key, value)) kept.set(asText(key) ?? key, value);
    }
    items.finish();
    if (kept.size > 0) this.keptDeliveryAnnotations = withSymbolKeys(kept);
  }

  private checkProperties(quotas: Quotas): void {
    if (this.fieldCount === 0) return;
    const decoder = this.decoderAt(this.fieldsStart, this.fieldsEnd);
    while (!decoder.atEnd) decoder.check();
    // Less its code and size, an id is no longer than its bytes. So most ids need no decoding.
    if (quotas.gauges.idLength.admits(this.messageIdEnd - this.fieldsStart - 2)) return;
    const id = this.property(Property.messageId);
    checkIdentifier(
      quotas,
      "MessageId",
      asText(id) ?? this.payload.bytes.subarray(this.fieldsStart + 2, this.messageIdEnd),
    );
  }

  private checkApplicationProperties(quotas: Quotas): void {
    const items = this.applicationItems();
    if (!items) return;
    const { decoder } = items;
    for (let left = items.remaining; left > 0; left -= 2) {
      const start = decoder.offset;
      decoder.check();
      decoder.check();
      checkPropertySize(quotas, decoder.offset - start);
    }
    if (!decoder.atEnd || items.remaining % 2 !== 0) throw decodeError("A map does not match its count.");
  }

  /** A null or a wrong type under a known key would make the Go SDK panic, so none is kept. */
  private readAnnotations(quotas: Quotas): void {
    const kept = new Map<string | AmqpValue, AmqpValue>();
    for (const [key, value] of this.annotations()) {
      if (!isKept(key, value)) continue;
      const name = asText(key);
      kept.set(name ?? key, name === undefined ? value : this.readAnnotation(name, value, quotas));
    }
    this.keptAnnotations = withSymbolKeys(kept);
  }

  private readAnnotation(name: string, value: AmqpValue, quotas: Quotas): AmqpValue {
    switch (name) {
      case Annotation.scheduledEnqueueTime:
      case Annotation.deliveryTime: {
        const timeMs = asInteger(value);
        if (timeMs === undefined) throw decodeError(`${name} must be a timestamp.`);
        this.scheduledAtMs = Math.min(timeMs, TIME_MS_MAX);
        return name === Annotation.deliveryTime ? value : timestamp(this.scheduledAtMs);
      }
      case Annotation.partitionKey:
        this.partitionKey = identifier(quotas, "PartitionKey", binaryAsText(value));
        return this.partitionKey ?? null;
      case Annotation.viaPartitionKey:
        this.viaPartitionKey = identifier(quotas, "ViaPartitionKey", binaryAsText(value));
        return this.viaPartitionKey ?? null;
      default:
        return value;
    }
  }

  private readTtl(): number {
    if (this.headerTtlMs === undefined) return Number.POSITIVE_INFINITY;
    if (this.headerTtlMs === 0) throw messagingErrors.zeroTimeToLive();
    if (this.headerTtlMs < HEADER_TTL_MS_MAX) return this.headerTtlMs;
    // A longer life is the distance between these two times.
    const expiresAtMs = asInteger(this.property(Property.absoluteExpiryTime));
    const createdAtMs = asInteger(this.property(Property.creationTime));
    if (expiresAtMs === undefined || createdAtMs === undefined) return this.headerTtlMs;
    return Math.max(expiresAtMs - createdAtMs, HEADER_TTL_MS_MAX);
  }
}

function isKept(key: AmqpValue, value: AmqpValue): boolean {
  return value !== null && !BROKER_ANNOTATIONS.has(asText(key) ?? "");
}

function withSymbolKeys(annotations: ReadonlyMap<AmqpValue, AmqpValue>): MapEntry[] {
  return [...annotations].map(([key, value]) => [typeof key === "string" ? symbol(key) : key, value]);
}

/** Python reads every string as bytes, and so sends a received message on with binary annotations. */
function binaryAsText(value: AmqpValue): AmqpValue {
  return Buffer.isBuffer(value) && isUtf8(value) ? value.toString() : value;
}

function identifier(quotas: Quotas, name: string, value: AmqpValue): string | undefined {
  if (value === null) return undefined;
  const text = asText(value);
  if (text === undefined) throw decodeError(`The ${name} must be a string.`);
  checkIdentifier(quotas, name, text);
  return text;
}

/** The messages of one delivery. A fault in any of them refuses all. */
export function readIncoming(
  payload: Payload,
  format = 0,
  quotas = quotasOfTier("Premium"),
): IncomingMessage[] {
  try {
    if (format === 0) return [readOne(payload, quotas)];
    if (format === BATCH_FORMAT) return readBatch(payload, quotas);
  } catch (error) {
    throw error instanceof ProtocolError ? messagingErrors.malformedMessage(error.message) : error;
  }
  throw messagingErrors.unknownMessageFormat(format);
}

/** Few messages are out of order, so only one that cannot be read as it is pays for the sorting. */
function readOne(payload: Payload, quotas: Quotas): IncomingMessage {
  try {
    return new IncomingMessage(payload, quotas);
  } catch (error) {
    const sorted = withSectionsInOrder(payload);
    if (!sorted) throw error;
    return new IncomingMessage(sorted, quotas);
  }
}

function readBatch(payload: Payload, quotas: Quotas): IncomingMessage[] {
  checkBatchSize(quotas, payloadSize(payload));
  const envelope = new Message(payload);
  const decoder = envelope.decoderAt(envelope.bodyStart);
  const messages: IncomingMessage[] = [];
  while (!decoder.atEnd) {
    const section = decoder.descriptor();
    if (section === Descriptor.footer) break;
    const code = decoder.byte();
    if (section !== Descriptor.data || (code | 0x10) !== Code.binary32) {
      throw decodeError("A batch must hold data sections only.");
    }
    const start = decoder.take(decoder.size(code));
    messages.push(readOne({ bytes: payload.bytes, start, end: decoder.offset, chunks: NO_CHUNKS }, quotas));
  }
  return messages;
}
