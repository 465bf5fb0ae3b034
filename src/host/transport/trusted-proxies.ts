import { transportErrors } from "../../errors/access.ts";
import { AddressRanges, parseRange } from "../../resources/network.ts";

/** The load balancers whose plain traffic, PROXY protocol and forwarded headers are believed. */
export class TrustedProxies extends AddressRanges {
  /** Each entry is an address or a CIDR range. */
  constructor(entries: readonly string[] = []) {
    const malformed = entries.find((entry) => !parseRange(entry));
    if (malformed !== undefined) throw transportErrors.badTrustedProxy(malformed);
    super(entries);
  }
}
