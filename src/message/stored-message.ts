/**
 * A message as it is stored, arranged so that a delivery is one copy and a few numbers filled in:
 * a prefix, the map of any delivery annotations, the sender's annotations without the start of their map,
 * then the remaining sections as AMQP.
 * The properties have all their fields, an id, and room for the two times that the broker writes.
 */

import { Code, Descriptor } from "../amqp/codes.ts";
import { uint32At } from "../amqp/cursor.ts";
import { Decoder } from "../amqp/decoder.ts";
import type { Encoder } from "../amqp/encoder.ts";
import type { Payload } from "../amqp/payload.ts";
import { map } from "../amqp/values.ts";
import type { IncomingMessage } from "./incoming-message.ts";
import { Message, PROPERTY_COUNT, Property } from "./message.ts";

/** Where each number of the prefix is. It opens with the two header fields that are the sender's, as AMQP. */
export const Prefix = {
  durableCode: 0,
  priorityCode: 1,
  priority: 2,
  annotationsOffset: 3,
  annotationItemCount: 7,
  propertiesOffset: 11,
  timesOffset: 15,
  end: 19,
} as const;

/** A timestamp's format code and its eight bytes. */
export const TIME_BYTES = 9;

export function writeStored(
  encoder: Encoder,
  message: IncomingMessage,
  writeNewId: (encoder: Encoder) => void,
): void {
  const { bytes, end } = message.payload;
  const { fieldCount, hasMessageId, isDurable, priority, keptAnnotations, keptDeliveryAnnotations } = message;
  const start = encoder.extend(Prefix.end);
  // A field that the sender left unset stays null, as in Azure.
  const durableCode = isDurable ? Code.true : Code.false;
  encoder.bytes[start + Prefix.durableCode] = isDurable === undefined ? Code.null : durableCode;
  encoder.bytes[start + Prefix.priorityCode] = priority === undefined ? Code.null : Code.ubyte;
  encoder.bytes[start + Prefix.priority] = priority ?? 0;
  if (keptDeliveryAnnotations) encoder.value(map(keptDeliveryAnnotations));
  encoder.setUint32(start + Prefix.annotationsOffset, encoder.length - start);
  encoder.setUint32(start + Prefix.annotationItemCount, (keptAnnotations?.length ?? 0) * 2);
  if (keptAnnotations) for (const item of keptAnnotations.flat()) encoder.value(item);
  encoder.setUint32(start + Prefix.propertiesOffset, encoder.length - start);

  const properties = encoder.beginCompound(Descriptor.properties);
  if (!hasMessageId) writeNewId(encoder);
  encoder.raw(bytes, hasMessageId ? message.fieldsStart : message.messageIdEnd, message.timesStart);
  encoder.nulls(Property.absoluteExpiryTime - Math.max(fieldCount, 1));
  encoder.setUint32(start + Prefix.timesOffset, encoder.length - start);
  encoder.all(BLANK_TIMES);
  encoder.raw(bytes, message.timesEnd, message.fieldsEnd);
  encoder.nulls(PROPERTY_COUNT - Math.max(fieldCount, Property.groupId));
  encoder.endCompound(properties, PROPERTY_COUNT);

  encoder.raw(bytes, message.applicationStart, end);
}

const BLANK_TIMES = Buffer.alloc(2 * TIME_BYTES, Buffer.of(Code.timestamp, 0, 0, 0, 0, 0, 0, 0, 0));

export function readStored({ bytes, start, end, chunks }: Payload): Message {
  const annotationsStart = start + uint32At(bytes, start + Prefix.annotationsOffset);
  const annotationsEnd = start + uint32At(bytes, start + Prefix.propertiesOffset);
  const message = new Message({ bytes, start: annotationsEnd, end, chunks });
  message.annotationsStart = annotationsStart;
  message.annotationsEnd = annotationsEnd;
  return message;
}

/** A decoder at their map. Few messages have one. */
export function deliveryAnnotationsOf({ bytes, start }: Payload): Decoder | undefined {
  const mapEnd = uint32At(bytes, start + Prefix.annotationsOffset);
  return mapEnd === Prefix.end ? undefined : new Decoder(bytes, start + Prefix.end, start + mapEnd);
}
