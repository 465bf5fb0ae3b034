import { isUtf8 } from "node:buffer";
import { relayingErrors } from "../errors/relaying.ts";

const LEAD_BYTE_MIN = 0xc0;
const UNFINISHED_BYTES_MAX = 3;

/** Checks a text message (RFC 6455, 8.1) in pieces, which may end in the middle of a character. */
export class Utf8Check {
  #unchecked: Buffer | undefined;

  read(piece: Buffer, isLast: boolean): void {
    const bytes = this.#unchecked ? Buffer.concat([this.#unchecked, piece]) : piece;
    const cut = isLast ? undefined : startOfUnfinished(bytes);
    if (!isUtf8(cut === undefined ? bytes : bytes.subarray(0, cut))) throw relayingErrors.badText();
    this.#unchecked = cut === undefined ? undefined : Buffer.from(bytes.subarray(cut));
  }
}

/** Where a character begins that the next piece may go on with. */
function startOfUnfinished(bytes: Buffer): number | undefined {
  for (let at = bytes.length - 1; at >= Math.max(0, bytes.length - UNFINISHED_BYTES_MAX); at--) {
    if ((bytes[at] as number) >= LEAD_BYTE_MIN) return at;
  }
  return undefined;
}
