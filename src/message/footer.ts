import { Code } from "../amqp/codes.ts";
import { Decoder } from "../amqp/decoder.ts";
import { FieldReader } from "../amqp/field-reader.ts";
import { joinPayload, type Payload, payloadSize, splitPayload } from "../amqp/payload.ts";
import { messagingErrors } from "../errors/messaging.ts";
import { QUOTAS } from "../resources/quotas/table.ts";

const FOOTER_BYTES_MAX = QUOTAS.propertiesSize.defaults.Premium;

/** The Java SDK ends every message with a footer, nearly always one that holds only its count. */
export function isEmptyFooter(code: number, contentBytes: number): boolean {
  return contentBytes <= (code === Code.map32 ? 4 : 1);
}

/**
 * The Java SDK writes a footer's keys as strings, and its receiver dies unless they come back as symbols,
 * as they do from Azure. The two differ only in their format code, so this changes the bytes in place.
 */
export function makeFooterKeysSymbols(payload: Payload, footerStart: number): void {
  const [, footer] = splitPayload(payload, footerStart);
  if (payloadSize(footer) > FOOTER_BYTES_MAX) {
    throw messagingErrors.propertiesTooLarge("the message's footer", FOOTER_BYTES_MAX);
  }
  const bytes = joinPayload(footer);
  const decoder = new Decoder(bytes);
  decoder.descriptor();
  const items = new FieldReader(decoder, "map");
  for (let left = items.remaining; left > 0; left -= 2) {
    if (decoder.peek() === Code.string8) bytes[decoder.offset] = Code.symbol8;
    if (decoder.peek() === Code.string32) bytes[decoder.offset] = Code.symbol32;
    decoder.check();
    decoder.check();
  }

  // A footer that lies across chunks was joined in a copy.
  let copied = footer.end - footer.start;
  bytes.copy(footer.bytes, footer.start, 0, copied);
  for (const chunk of footer.chunks) copied += bytes.copy(chunk, 0, copied);
}
