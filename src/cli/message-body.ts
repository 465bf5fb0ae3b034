import { createReadStream } from "node:fs";
import { BuswayError } from "../errors/busway-error.ts";
import { commandErrors } from "../errors/host.ts";

/** In base64 this still fits a request to the host API. */
const BODY_BYTES_MAX = 10 * 2 ** 20;

/** The body to send: the argument, a file, or else standard input. */
export async function readBody(text: string | undefined, file: string | undefined): Promise<Buffer> {
  if (text !== undefined && file !== undefined) throw commandErrors.twoBodies();
  if (text !== undefined) return Buffer.from(text);
  if (file === undefined && process.stdin.isTTY) throw commandErrors.noBody();

  const chunks: Buffer[] = [];
  let sizeBytes = 0;
  try {
    for await (const chunk of file === undefined ? process.stdin : createReadStream(file)) {
      sizeBytes += chunk.length;
      if (sizeBytes > BODY_BYTES_MAX) throw commandErrors.inputTooLarge(BODY_BYTES_MAX);
      chunks.push(chunk);
    }
  } catch (error) {
    throw error instanceof BuswayError
      ? error
      : commandErrors.unreadableFile(file ?? "standard input", error);
  }
  return Buffer.concat(chunks);
}
