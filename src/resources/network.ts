/** A namespace's network rules, and which addresses they admit. */

import { BlockList, isIP, isIPv6 } from "node:net";
import { resourceErrors } from "../errors/resources.ts";
import { templateErrors } from "../errors/templates.ts";

export interface IpFilterRule {
  readonly name: string;
  readonly ipMask: string;
  readonly action: "Accept" | "Reject";
}

export interface NetworkRuleSet {
  /** The IP rules hold only with `Deny`. */
  readonly defaultAction: "Allow" | "Deny";
  /** Addresses and CIDR ranges. */
  readonly ipMasks: readonly string[];
  /** These three mean something only in Azure, and are kept to be read back. */
  readonly subnetIds: readonly string[];
  readonly publicNetworkAccess: "Enabled" | "Disabled" | "SecuredByPerimeter";
  readonly trustedServiceAccessEnabled: boolean;
}

export interface NetworkRules {
  readonly ruleSet?: NetworkRuleSet;
  /** Azure's older form. The first that matches decides, before the rule set is asked. */
  readonly ipFilterRules?: readonly IpFilterRule[];
}

export function countNetworkRules({ ruleSet, ipFilterRules = [] }: NetworkRules = {}): number {
  return (ruleSet?.ipMasks.length ?? 0) + (ruleSet?.subnetIds.length ?? 0) + ipFilterRules.length;
}

const familyOf = (address: string) => (isIPv6(address) ? "ipv6" : "ipv4");

/** An address or a CIDR range. Undefined if the text is neither. */
export function parseRange(text: string) {
  const [, address = "", prefix] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text.trim()) ?? [];
  const bitsMax = isIPv6(address) ? 128 : 32;
  const bits = Number(prefix ?? bitsMax);
  return isIP(address) && bits <= bitsMax ? { address, bits } : undefined;
}

export function readIpMask(value: unknown): string {
  if (typeof value === "string" && parseRange(value)) return value.trim();
  throw resourceErrors.invalidValue("ipMask", value, "an address or a range, such as 203.0.113.0/24");
}

export class AddressRanges {
  readonly #ranges = new BlockList();
  /** Each request asks several times, and a check is slow. */
  #last = { address: "", isInside: false };

  /** What is no range matches nothing. */
  constructor(masks: readonly string[]) {
    for (const { address, bits } of masks.flatMap((mask) => parseRange(mask) ?? [])) {
      this.#ranges.addSubnet(address, bits, familyOf(address));
    }
  }

  has(address: string): boolean {
    if (address !== this.#last.address) {
      this.#last = { address, isInside: this.#ranges.check(address, familyOf(address)) };
    }
    return this.#last.isInside;
  }
}

/** As in Azure, a rule set without an IP rule shuts nobody out. */
export function isEnforced(ruleSet: NetworkRuleSet | undefined): ruleSet is NetworkRuleSet {
  return ruleSet?.defaultAction === "Deny" && ruleSet.ipMasks.length > 0;
}

function compile({ ruleSet, ipFilterRules = [] }: NetworkRules): (address: string) => boolean {
  const filters = ipFilterRules.map(({ ipMask, action }) => ({ range: new AddressRanges([ipMask]), action }));
  const allowed = isEnforced(ruleSet) ? new AddressRanges(ruleSet.ipMasks) : undefined;
  return (address) => {
    const filter = filters.find(({ range }) => range.has(address));
    return filter ? filter.action === "Accept" : (allowed?.has(address) ?? true);
  };
}

const COMPILED = new WeakMap<NetworkRules, ReturnType<typeof compile>>();

export function checkAddress(network: NetworkRules | undefined, address: string): void {
  if (!admitsAddress(network, address)) throw templateErrors.addressRefused(address);
}

function admitsAddress(network: NetworkRules | undefined, address: string): boolean {
  if (!network) return true;
  const admits = COMPILED.get(network) ?? compile(network);
  COMPILED.set(network, admits);
  return admits(address);
}
