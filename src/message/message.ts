import { Code, Descriptor } from "../amqp/codes.ts";
import { Decoder } from "../amqp/decoder.ts";
import { FieldReader } from "../amqp/field-reader.ts";
import type { Payload } from "../amqp/payload.ts";
import { decodeError } from "../amqp/protocol-error.ts";
import { type AmqpValue, asFields, type MapEntry } from "../amqp/values.ts";

/** Positions in the properties section (AMQP 1.0, 3.2.4). */
export const Property = {
  messageId: 0,
  userId: 1,
  to: 2,
  subject: 3,
  replyTo: 4,
  correlationId: 5,
  contentType: 6,
  absoluteExpiryTime: 8,
  creationTime: 9,
  groupId: 10,
  groupSequence: 11,
  replyToGroupId: 12,
} as const;

export const PROPERTY_COUNT = 13;
const ABSENT = -1;

/** Where the sections of an encoded message are. It decodes nothing until asked, and copies nothing. */
export class Message {
  payload: Payload;
  isDurable: boolean | undefined = undefined;
  priority: number | undefined = undefined;
  headerTtlMs: number | undefined = undefined;
  /** Where the map of the delivery annotations starts. Few messages have one. */
  deliveryAnnotationsStart: number | undefined = undefined;

  /** The message annotations' keys and values, without the start of their map. */
  annotationsStart = 0;
  annotationsEnd = 0;
  annotationItemCount = 0;

  /** The fields of the properties section, cut where the broker writes its own. */
  fieldCount = 0;
  fieldsStart = 0;
  messageIdEnd = 0;
  timesStart = 0;
  timesEnd = 0;
  fieldsEnd = 0;

  /** Where the application properties' section starts, or the body when there is none. */
  applicationStart = ABSENT;
  bodyStart: number;

  constructor(payload: Payload) {
    this.payload = payload;
    this.bodyStart = payload.end;
    const decoder = this.decoderAt(payload.start);
    let previous = 0;
    while (!decoder.atEnd) {
      const sectionStart = decoder.offset;
      const section = decoder.descriptor();
      // Python writes the delivery annotations last, even when there is no body before them.
      if (section >= Descriptor.data || (section === Descriptor.deliveryAnnotations && section < previous)) {
        this.bodyStart = sectionStart;
        break;
      }
      if (section <= previous) throw decodeError("A section is unknown, repeated or out of order.");
      previous = section;
      this.readSection(section, sectionStart, decoder);
    }
    if (this.applicationStart === ABSENT) this.applicationStart = this.bodyStart;
  }

  get hasMessageId(): boolean {
    return this.fieldCount > 0 && this.payload.bytes[this.fieldsStart] !== Code.null;
  }

  decoderAt(start: number, end = this.payload.end): Decoder {
    return new Decoder(this.payload.bytes, start, end);
  }

  property(position: number): AmqpValue {
    if (position >= this.fieldCount) return null;
    const isAfterTimes = position >= Property.groupId;
    const decoder = this.decoderAt(isAfterTimes ? this.timesEnd : this.fieldsStart);
    for (let at = isAfterTimes ? Property.groupId : 0; at < position; at++) decoder.skip();
    return decoder.value();
  }

  annotations(): MapEntry[] {
    const decoder = this.decoderAt(this.annotationsStart, this.annotationsEnd);
    const entries: MapEntry[] = [];
    while (!decoder.atEnd) entries.push([decoder.value(), decoder.value()]);
    return entries;
  }

  /** Reads the application properties' keys and values in turn. */
  applicationItems(): FieldReader | undefined {
    return this.applicationDecoder((decoder) => new FieldReader(decoder, "map"));
  }

  applicationProperties(): Map<string, AmqpValue> {
    return asFields(this.applicationDecoder((decoder) => decoder.value()));
  }

  /** The value of an amqp-value body, as requests to the broker have. */
  bodyValue(): AmqpValue {
    const decoder = this.decoderAt(this.bodyStart);
    return !decoder.atEnd && decoder.descriptor() === Descriptor.amqpValue ? decoder.value() : null;
  }

  private applicationDecoder<T>(read: (decoder: Decoder) => T): T | undefined {
    if (this.applicationStart === this.bodyStart) return undefined;
    const decoder = this.decoderAt(this.applicationStart);
    decoder.descriptor();
    return read(decoder);
  }

  private readSection(section: number, sectionStart: number, decoder: Decoder): void {
    switch (section) {
      case Descriptor.header:
        this.readHeader(new FieldReader(decoder));
        break;
      case Descriptor.messageAnnotations: {
        const items = new FieldReader(decoder, "map");
        this.annotationItemCount = items.remaining;
        this.annotationsStart = decoder.offset;
        this.annotationsEnd = decoder.end;
        items.finish();
        break;
      }
      case Descriptor.properties:
        this.findProperties(new FieldReader(decoder));
        break;
      case Descriptor.applicationProperties:
        this.applicationStart = sectionStart;
        decoder.skip();
        break;
      case Descriptor.deliveryAnnotations:
        this.deliveryAnnotationsStart = decoder.offset;
        decoder.skip();
        break;
      default:
        throw decodeError("A section is unknown, repeated or out of order.");
    }
  }

  private readHeader(fields: FieldReader): void {
    if (fields.remaining > 0 && fields.decoder.peek() !== Code.null) this.isDurable = fields.flag();
    else fields.skip();
    this.priority = fields.unsigned();
    this.headerTtlMs = fields.unsigned();
    fields.finish();
  }

  private findProperties(fields: FieldReader): void {
    const { decoder } = fields;
    this.fieldCount = Math.min(fields.remaining, PROPERTY_COUNT);
    this.fieldsStart = decoder.offset;
    fields.skip();
    this.messageIdEnd = decoder.offset;
    fields.skip(Property.absoluteExpiryTime - 1);
    this.timesStart = decoder.offset;
    fields.skip(2);
    this.timesEnd = decoder.offset;
    fields.skip(PROPERTY_COUNT - Property.groupId);
    this.fieldsEnd = decoder.offset;
    fields.finish();
  }
}
