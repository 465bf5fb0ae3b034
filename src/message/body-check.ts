import { Code, Descriptor } from "../amqp/codes.ts";
import { Cursor } from "../amqp/cursor.ts";
import { type Payload, payloadSize } from "../amqp/payload.ts";
import { decodeError } from "../amqp/protocol-error.ts";
import { isEmptyFooter, makeFooterKeysSymbols } from "./footer.ts";

/** Holds any section's descriptor, format code and size. */
const SECTION_START_BYTES_MAX = 512;
/** In one body. Each costs a step to check, so a large message may not be made of empty ones. */
const SECTIONS_MAX = 65_536;

/**
 * Checks that the body is whole sections in a legal order. Only a footer is looked into.
 * Python writes delivery annotations after the body, and Azure takes them: their position is returned.
 */
export function checkBody(payload: Payload, bodyStart: number): number | undefined {
  const end = payload.start + payloadSize(payload);
  let previous = 0;
  let at = bodyStart;
  for (let count = 1; at < end; count++) {
    const isInFirst = payload.chunks.length === 0 || at + SECTION_START_BYTES_MAX <= payload.end;
    const cursor = isInFirst ? new Cursor(payload.bytes, at, payload.end) : new Cursor(copyAt(payload, at));
    const start = cursor.offset;
    const section = cursor.descriptor();
    if (section === Descriptor.deliveryAnnotations) return at;
    if (!mayFollow(previous, section)) throw decodeError("A section is unknown, repeated or out of order.");
    if (count > SECTIONS_MAX) throw decodeError(`The body has over ${count - 1} sections.`);
    previous = section;
    let code = cursor.byte();
    for (; code === Code.described; code = cursor.byte()) cursor.skip();
    const contentBytes = cursor.contentSize(code);
    if (section === Descriptor.footer && !isEmptyFooter(code, contentBytes))
      makeFooterKeysSymbols(payload, at);
    at += cursor.offset - start + contentBytes;
  }
  if (at > end) throw decodeError("The body is cut short.");
  return undefined;
}

function mayFollow(previous: number, section: number): boolean {
  if (section < Descriptor.data || section > Descriptor.footer || previous === Descriptor.footer)
    return false;
  if (previous === 0 || section === Descriptor.footer) return true;
  return section === previous && section !== Descriptor.amqpValue;
}

/** A section's start may lie across two chunks. */
function copyAt({ bytes, end, chunks }: Payload, position: number): Buffer {
  const copy = Buffer.allocUnsafe(SECTION_START_BYTES_MAX);
  let copied = 0;
  let offset = position;
  for (const piece of [bytes.subarray(0, end), ...chunks]) {
    if (offset < piece.length) copied += piece.copy(copy, copied, offset);
    if (copied === copy.length) break;
    offset = Math.max(0, offset - piece.length);
  }
  return copy.subarray(0, copied);
}
