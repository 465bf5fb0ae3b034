/** What proxies write into a request about the client behind them. */

import type { IncomingHttpHeaders } from "node:http";
import { canonicalAddress } from "./peer.ts";
import type { TrustedProxies } from "./trusted-proxies.ts";

/** What one proxy saw of whoever called it. */
export interface Hop {
  readonly address?: string;
  readonly proto?: string;
  readonly host?: string;
}

const PARAMETER = /^(for|proto|host)="?([^"]*)"?$/i;

/**
 * The request came from a trusted proxy. Each proxy adds to the end of a header, and the client may have
 * written its beginning, so the client is the last hop that is not itself a trusted proxy.
 */
export function forwardedClient(headers: IncomingHttpHeaders, proxies: TrustedProxies): Hop {
  const addresses = listOf(headers["x-forwarded-for"]).map(addressOf);
  const proto = listOf(headers["x-forwarded-proto"]).at(-1);
  const host = listOf(headers["x-forwarded-host"]).at(-1);
  // Never a mix of both styles: a proxy that writes one passes on whatever the client put in the other.
  const hops =
    addresses.length > 0 || proto || host
      ? addresses.map((address) => ({ address, proto, host }))
      : listOf(headers.forwarded).map(parseElement);
  return hops.findLast(({ address }) => !address || !proxies.has(address)) ?? hops[0] ?? { proto, host };
}

/** None of the values that we read can hold a comma, so a quotation mark left open swallows nothing. */
function listOf(header: string | string[] | undefined): string[] {
  const items = String(header ?? "").split(",");
  return items.map((item) => item.trim()).filter((item) => item !== "");
}

/** One element of `Forwarded` (RFC 7239), such as `for="[2001:db8::1]:4711";proto=https`. */
function parseElement(element: string): Hop {
  const values = new Map<string, string>();
  for (const parameter of element.split(";")) {
    const [, name, value] = PARAMETER.exec(parameter.trim()) ?? [];
    if (name && value) values.set(name.toLowerCase(), value);
  }
  return {
    address: addressOf(values.get("for") ?? ""),
    proto: values.get("proto"),
    host: values.get("host"),
  };
}

/** Some proxies add the client's port. */
function addressOf(node: string): string | undefined {
  const [, bracketed, dotted] = /^(?:\[(.*)\]|([\d.]+))(?::[\w.-]+)?$/.exec(node) ?? [];
  return canonicalAddress(bracketed ?? dotted ?? node);
}
