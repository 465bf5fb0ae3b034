import { Descriptor } from "../amqp/codes.ts";
import { Cursor } from "../amqp/cursor.ts";
import { type Payload, payloadOf } from "../amqp/payload.ts";

/** Every kind of section that is not a body. With more than these, one is repeated. */
const LEADING_SECTIONS_MAX = 6;

const isBody = (descriptor: number) => descriptor >= Descriptor.data && descriptor < Descriptor.footer;

/**
 * Microsoft's C library writes the footer and then the delivery annotations just before the body, and Azure
 * takes them there. Returns a copy in the standard's order, or nothing if what precedes the body is in order.
 */
export function withSectionsInOrder({ bytes, start, end, chunks }: Payload): Payload | undefined {
  const cursor = new Cursor(bytes, start, end);
  const sections: { descriptor: number; pieces: Buffer[] }[] = [];
  while (!cursor.atEnd) {
    const sectionStart = cursor.offset;
    const descriptor = cursor.descriptor();
    if (isBody(descriptor)) {
      sections.push({ descriptor, pieces: [bytes.subarray(sectionStart, end), ...chunks] });
      break;
    }
    if (sections.length === LEADING_SECTIONS_MAX) return undefined;
    cursor.skip();
    if (cursor.atEnd && chunks.length > 0) return undefined;
    sections.push({ descriptor, pieces: [bytes.subarray(sectionStart, cursor.offset)] });
  }
  const sorted = sections.toSorted((left, right) => left.descriptor - right.descriptor);
  if (sorted.every((section, at) => section === sections[at])) return undefined;
  return payloadOf(Buffer.concat(sorted.flatMap(({ pieces }) => pieces)));
}
