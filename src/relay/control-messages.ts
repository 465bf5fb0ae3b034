/** What a listener says: JSON in text messages, of which a response may be followed by its body in a binary one. */

import { relayingErrors } from "../errors/relaying.ts";
import { isObject } from "../resources/fields.ts";
import { FINAL, OPCODE, OPCODE_BITS } from "./frames.ts";
import type { Header } from "./headers.ts";

/** Azure's limit on a control channel. The .NET listener's buffer is no larger. */
export const CONTROL_BYTES_MAX = 64 * 1024;
/** Of those, what a request's address and headers may take. */
export const HEADER_BYTES_MAX = 32 * 1024;

export interface RelayedResponse {
  readonly requestId: string;
  readonly status: number;
  readonly description: string | undefined;
  readonly headers: readonly Header[];
  readonly hasBody: boolean;
}

export interface ListenerEvents {
  onRenewal(token: string): void;
  onResponse(response: RelayedResponse): void;
  onBody(bytes: Buffer, isLast: boolean): void;
}

const { badMessage } = relayingErrors;

export class ControlReader {
  readonly #events: ListenerEvents;
  readonly #bodyBytesMax: number;
  #text: Buffer[] = [];
  #size = 0;
  #isText = false;
  #expectsBody = false;

  constructor(events: ListenerEvents, bodyBytesMax: number) {
    this.#events = events;
    this.#bodyBytesMax = bodyBytesMax;
  }

  /** Takes a piece of a message, as a `FrameSink` is given it. */
  read(lead: number, bytes: Buffer): void {
    if (lead & OPCODE_BITS) {
      this.#isText = (lead & OPCODE_BITS) === OPCODE.text;
      this.#size = 0;
    }
    this.#size += bytes.length;
    const bytesMax = this.#isText ? CONTROL_BYTES_MAX : this.#bodyBytesMax;
    if (this.#size > bytesMax) throw relayingErrors.messageTooLarge(bytesMax);
    if (this.#isText) this.#readText(bytes, lead >= FINAL);
    else this.#readBody(bytes, lead >= FINAL);
  }

  #readText(bytes: Buffer, isLast: boolean): void {
    if (this.#expectsBody) throw badMessage("a response's body is missing");
    // A copy, since a view would keep its whole chunk in memory.
    if (bytes.length > 0) this.#text.push(Buffer.from(bytes));
    if (!isLast) return;
    const { response, renewToken } = parseObject(Buffer.concat(this.#text.splice(0)));
    if (isObject(response)) {
      const relayed = readResponse(response);
      this.#expectsBody = relayed.hasBody;
      this.#events.onResponse(relayed);
    } else if (isObject(renewToken)) {
      this.#events.onRenewal(typeof renewToken.token === "string" ? renewToken.token : "");
    } else {
      throw badMessage("it is neither 'response' nor 'renewToken'");
    }
  }

  #readBody(bytes: Buffer, isLast: boolean): void {
    if (this.#expectsBody) {
      this.#expectsBody = !isLast;
      this.#events.onBody(bytes, isLast);
    } else if (bytes.length > 0) {
      // An empty one passes: hyco-https sends it after each response without a body.
      throw badMessage("a body has no response");
    }
  }
}

/** The parser's own words are left out, since they quote the text, which may hold a token. */
function parseObject(bytes: Buffer): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(bytes.toString());
    if (isObject(value)) return value;
  } catch {}
  throw badMessage("it is not a JSON object");
}

function readResponse(fields: Record<string, unknown>): RelayedResponse {
  const { requestId, statusCode, statusDescription, responseHeaders, body } = fields;
  if (typeof requestId !== "string") throw badMessage("'requestId' is not a string");
  const isStatus = /^[2-9]\d\d$/.test(asText(statusCode) ?? "");
  if (!isStatus) throw badMessage("'statusCode' is not a final HTTP status");
  if (typeof (body ?? false) !== "boolean") throw badMessage("'body' is not true or false");
  return {
    requestId,
    status: Number(statusCode),
    description: asText(statusDescription),
    headers: readHeaders(responseHeaders ?? {}),
    hasBody: body === true,
  };
}

function readHeaders(headers: unknown): Header[] {
  if (!isObject(headers)) throw badMessage("'responseHeaders' is not an object");
  return Object.entries(headers).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): Header => {
      const text = asText(value);
      if (text === undefined) throw badMessage("a header's value is not text");
      return [name, text];
    }),
  );
}

/** Node's listeners pass on a number or a boolean as the application set it. */
function asText(value: unknown): string | undefined {
  return ["string", "number", "boolean"].includes(typeof value) ? String(value) : undefined;
}
