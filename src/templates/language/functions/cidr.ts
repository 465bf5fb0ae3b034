/** The functions of IPv4 ranges, which are the only ones that Service Bus's IP rules take. */

import { isIPv4 } from "node:net";
import { languageErrors } from "../../../errors/template-language.ts";
import { type Arguments, type Functions, takes } from "../arguments.ts";

const BITS = 32;
const sizeOf = (prefix: number) => 2 ** (BITS - prefix);
const dotted = (address: number) => [24, 16, 8, 0].map((shift) => (address >>> shift) & 0xff).join(".");

function readRange(args: Arguments) {
  if (args.text(0).includes(":")) throw languageErrors.onlyInAzure(args.text(0));
  const [, address = "", digits] = /^(.*)\/(\d\d?)$/.exec(args.text(0)) ?? [];
  const prefix = Number(digits);
  if (!isIPv4(address) || prefix > BITS) args.refuse(0, "a range, such as 10.0.0.0/24");
  const number = address.split(".").reduce((sum, part) => sum * 256 + Number(part), 0);
  const network = number - (number % sizeOf(prefix));
  const broadcast = network + sizeOf(prefix) - 1;
  // The two smallest ranges set no address aside (RFC 3021).
  const reserved = prefix < BITS - 1 ? 1 : 0;
  return { prefix, network, broadcast, first: network + reserved, last: broadcast - reserved };
}

export const cidrFunctions: Functions = {
  parseCidr: takes(1, 1, (args) => {
    const { prefix, network, broadcast, first, last } = readRange(args);
    return {
      network: dotted(network),
      netmask: dotted(sizeOf(0) - sizeOf(prefix)),
      broadcast: dotted(broadcast),
      firstUsable: dotted(first),
      lastUsable: dotted(last),
      cidr: prefix,
    };
  }),
  cidrSubnet: takes(3, 3, (args) => {
    const { prefix, network } = readRange(args);
    const newPrefix = args.integer(1, prefix, BITS);
    const index = args.integer(2, 0, 2 ** (newPrefix - prefix) - 1);
    return `${dotted(network + index * sizeOf(newPrefix))}/${newPrefix}`;
  }),
  cidrHost: takes(2, 2, (args) => {
    const { first, last } = readRange(args);
    return dotted(first + args.integer(1, 0, last - first));
  }),
};
