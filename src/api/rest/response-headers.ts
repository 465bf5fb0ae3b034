/** The headers that carry a received message's properties. Its sender chose them, so none is trusted. */

import type { ReceivedPlainMessage } from "../../message/plain-message.ts";
import type { Header } from "../http/call.ts";
import { brokerPropertiesJson } from "./broker-properties.ts";
import { asciiJson, jsonObject } from "./json.ts";
import { propertyJson } from "./property-text.ts";
import { isReservedHeader } from "./reserved-headers.ts";

/** RFC 9110, 5.6.2. */
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PRINTABLE_ASCII = /^[ -~]+$/;

export function messageHeaders(message: ReceivedPlainMessage, lockToken: string | undefined): Header[] {
  const { contentType = "" } = message;
  const headers: Header[] = [
    ["Content-Type", PRINTABLE_ASCII.test(contentType) ? contentType : "application/octet-stream"],
    ["BrokerProperties", asciiJson(brokerPropertiesJson(message, lockToken))],
  ];

  const taken = new Set<string>();
  const others: Header[] = [];
  for (const [name, value] of message.applicationProperties) {
    const json = asciiJson(propertyJson(value));
    const isFree = HEADER_NAME.test(name) && !isReservedHeader(name, json) && !taken.has(name.toLowerCase());
    (isFree ? headers : others).push([name, json]);
    taken.add(name.toLowerCase());
  }

  // The message may be gone once this is answered, so a property that cannot be a header must still arrive.
  if (others.length > 0) headers.push(["Busway-Properties", asciiJson(jsonObject(others))]);
  return headers;
}
