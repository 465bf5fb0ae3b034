/** A request's body. Resource Manager takes JSON with comments, as templates are written. */

import type { IncomingMessage } from "node:http";
import { armErrors } from "../../errors/arm.ts";
import { BuswayError } from "../../errors/busway-error.ts";
import { isObject } from "../../resources/fields.ts";
import { parseJson } from "../../templates/json-file.ts";
import type { JsonObject } from "../../templates/language/values.ts";
import { readBytes } from "../http/call.ts";

/** Azure's limit on a template. */
const BODY_BYTES_MAX = 4 * 2 ** 20;

/** The Azure CLI splices a template's text in behind a key without quotes. Before it, all is plain JSON. */
const SPLICED_TEMPLATE = /"(?:[^"\\]+|\\.)*"?|, template:/gs;

export async function readText(request: IncomingMessage, bytesMax = BODY_BYTES_MAX): Promise<string> {
  const bytes = await readBytes(request, bytesMax, armErrors.tooLarge);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw armErrors.badContent("The request's body must be UTF-8.");
  }
}

function withQuotedKey(text: string): string {
  if (!text.includes(", template:")) return text;
  for (const { 0: token, index } of text.matchAll(SPLICED_TEMPLATE)) {
    if (token.startsWith('"')) continue;
    const template = text.slice(index + token.length).replace(/^\uFEFF/, "");
    return `${text.slice(0, index)},"template":${template}`;
  }
  return text;
}

export async function readJsonBody(request: IncomingMessage): Promise<JsonObject> {
  const text = await readText(request);
  // An empty PUT, as a missing file makes, would put every property back to its default.
  if (text.trim() === "" && request.method !== "PUT") return {};
  try {
    const { value } = parseJson("body", withQuotedKey(text), { hasMultilineText: true });
    if (isObject(value)) return value;
  } catch (error) {
    throw error instanceof BuswayError ? armErrors.badContent(error.message) : error;
  }
  throw armErrors.badContent("The request's body must be a JSON object.");
}
