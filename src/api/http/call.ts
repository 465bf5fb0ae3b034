/** One authenticated request and its answer, free of the web framework. */

import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { ByteWriter } from "../../amqp/byte-writer.ts";
import type { Grant } from "../../auth/authenticator.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import { httpErrors } from "../../errors/http.ts";
import type { Right } from "../../resources/descriptions.ts";
import type { ServedNamespace } from "../served-namespace.ts";

export interface Call {
  readonly request: IncomingMessage;
  readonly method: string;
  /** As it was sent, still escaped. */
  readonly rawPath: string;
  readonly query: URLSearchParams;
  /** With no slash at the end. */
  readonly baseUrl: string;
  readonly namespace: ServedNamespace;
  readonly grant: Grant;
  /** Aborts when the caller goes. */
  readonly signal: AbortSignal;
}

export type Header = readonly [name: string, value: string];

export interface Answer {
  readonly status: number;
  readonly headers?: readonly Header[];
  readonly body?: Buffer | Readable;
}

export function headerOf(call: Call, name: string): string | undefined {
  return call.request.headers[name.toLowerCase()]?.toString();
}

export function requireRight(grant: Grant, path: string, right: Right): void {
  if (!grant.allows(path, right)) throw httpErrors.claimRequired(right, path);
}

export function readWholeNumber(call: Call, name: string, fallback: number): number {
  const text = call.query.get(name);
  if (text === null) return fallback;
  if (!/^\d{1,10}$/.test(text)) throw httpErrors.invalidQuery(name, text, "a whole number");
  return Number(text);
}

type TooLarge = (bytesMax: number, size: number) => BuswayError;

export async function readBody(
  { request, namespace }: Call,
  bytesMax: number,
  tooLarge: TooLarge,
): Promise<Buffer> {
  const body = await readBytes(request, bytesMax, tooLarge);
  namespace.budget.cpu.enter();
  return body;
}

export async function readBytes(
  request: IncomingMessage,
  bytesMax: number,
  tooLarge: TooLarge,
): Promise<Buffer> {
  const declaredSize = Number(request.headers["content-length"]);
  if (declaredSize > bytesMax) throw tooLarge(bytesMax, declaredSize);

  // Copied as they come, since a chunk of one byte takes a hundred times that to keep.
  const body = new ByteWriter();
  let size = 0;
  try {
    // Destroying the request would close the socket before the refusal is written.
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      if (size > bytesMax) break;
      body.raw(chunk);
    }
  } catch {
    throw httpErrors.bodyCutShort();
  }
  if (size > bytesMax) throw tooLarge(bytesMax, size);
  return body.take();
}
