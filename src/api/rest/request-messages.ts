/** The messages that a send carries: one in the request's body and headers, or a batch in JSON. */

import { isUtf8 } from "node:buffer";
import { restErrors } from "../../errors/http.ts";
import type { PlainMessage } from "../../message/plain-message.ts";
import type { PlainValue } from "../../message/plain-value.ts";
import { type Call, type Header, headerOf } from "../http/call.ts";
import { readBrokerProperties } from "./broker-properties.ts";
import { Json } from "./json.ts";
import { headerValue, stringOrDate, unquotedValue } from "./property-text.ts";
import { isReservedHeader } from "./reserved-headers.ts";

const BATCH_TYPE = /^application\/vnd\.microsoft\.servicebus\.json\s*(;|$)/i;
const BATCH_COUNT_MAX = 4500;
/** Node silently drops a request's headers past a thousand. */
const HEADER_COUNT_MAX = 900;

export function readMessages(call: Call, body: Buffer): PlainMessage[] {
  const contentType = headerOf(call, "Content-Type");
  if (contentType && BATCH_TYPE.test(contentType)) return readBatch(body);

  const brokerProperties = headerText(headerOf(call, "BrokerProperties") || "{}");
  const system = readBrokerProperties(Json.parse(brokerProperties, "The BrokerProperties header"));
  const applicationProperties = readPropertyHeaders(call);
  return [{ ...system, contentType: contentType ?? system.contentType, applicationProperties, body }];
}

/** Node reads headers as Latin-1, which is what `fetch` and Python write. curl and Go write UTF-8. */
function headerText(value: string): string {
  const bytes = Buffer.from(value, "latin1");
  return isUtf8(bytes) ? bytes.toString("utf8") : value;
}

/** From the raw list of names and values, which alone keeps the case of the names. */
function readPropertyHeaders(call: Call): Map<string, PlainValue> {
  const { rawHeaders } = call.request;
  if (rawHeaders.length / 2 > HEADER_COUNT_MAX) throw restErrors.tooManyHeaders(HEADER_COUNT_MAX);

  const headers = new Map<string, Header>();
  for (let at = 0; at < rawHeaders.length; at += 2) {
    const [name = "", value = ""] = rawHeaders.slice(at, at + 2);
    const earlier = headers.get(name.toLowerCase());
    headers.set(name.toLowerCase(), [name, earlier ? `${earlier[1]}, ${value}` : value]);
  }
  // Whatever `Connection` lists is meant for one hop alone (RFC 9110, 7.6.1).
  for (const name of headerOf(call, "Connection")?.split(",") ?? [])
    headers.delete(name.trim().toLowerCase());

  const properties = [...headers.values()].filter(([name, value]) => !isReservedHeader(name, value));
  return new Map(properties.map(([name, value]) => [name, headerValue(headerText(value))]));
}

function readBatch(body: Buffer): PlainMessage[] {
  if (!isUtf8(body)) throw restErrors.invalidField("The batch", "UTF-8");
  // Unlike `toString`, this drops the byte order mark that a saved file may begin with.
  const batch = Json.parse(new TextDecoder().decode(body), "The batch");
  const items = batch.type === "array" ? batch.items() : [];
  if (items.length === 0 || items.length > BATCH_COUNT_MAX) throw restErrors.batchSize(BATCH_COUNT_MAX);
  return items.map(readBatchItem);
}

function readBatchItem(item: Json, index: number): PlainMessage {
  const fields = item.fields(`[${index}]`);
  const read = (name: string) => (fields.get(name)?.type === "null" ? undefined : fields.get(name));

  const body = read("Body");
  if (body?.type !== "string") throw restErrors.invalidField(`[${index}].Body`, "a string");
  const brokerProperties = read("BrokerProperties");
  const userProperties = [...(read("UserProperties")?.fields("UserProperties") ?? [])];
  return {
    ...(brokerProperties && readBrokerProperties(brokerProperties)),
    applicationProperties: new Map(userProperties.map(([name, json]) => [name, jsonValue(name, json)])),
    body: Buffer.from(body.text),
  };
}

function jsonValue(name: string, json: Json): PlainValue {
  switch (json.type) {
    case "null":
      return null;
    case "string":
      return stringOrDate(json.text);
    case "number":
    case "boolean":
      return unquotedValue(json.text);
    default:
      throw restErrors.invalidField(name, "a string, a number, true, false or null");
  }
}
