import { BlockList, isIP, isIPv6 } from "node:net";
import { transportErrors } from "../../errors/access.ts";

const familyOf = (address: string) => (isIPv6(address) ? "ipv6" : "ipv4");

/** The load balancers whose plain traffic, PROXY protocol and forwarded headers are believed. */
export class TrustedProxies {
  readonly #ranges = new BlockList();

  /** Each entry is an address or a CIDR range. */
  constructor(entries: readonly string[] = []) {
    for (const entry of entries) {
      const [, address = "", prefix] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(entry.trim()) ?? [];
      const bitsMax = isIPv6(address) ? 128 : 32;
      const bits = Number(prefix ?? bitsMax);
      if (!isIP(address) || bits > bitsMax) throw transportErrors.badTrustedProxy(entry);
      this.#ranges.addSubnet(address, bits, familyOf(address));
    }
  }

  has(address: string): boolean {
    return this.#ranges.check(address, familyOf(address));
  }
}
