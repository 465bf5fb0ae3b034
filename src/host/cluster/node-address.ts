/** Where a node listens for the others, and where it tells them to dial. */

import { networkInterfaces } from "node:os";
import { advertisedHost } from "../addresses.ts";

const EVERYWHERE = ["0.0.0.0", "::"];

/** `host` is where the node listens for clients. Nodes on loopback stay there, unless told another address. */
export function nodeHosts(host: string, nodeHost: string | undefined): { bound: string; dialled: string } {
  const bare = (name: string) => name.replace(/^\[(.*)\]$/, "$1").replace(/^localhost$/i, "127.0.0.1");
  if (EVERYWHERE.includes(bare(host))) return { bound: bare(host), dialled: nodeHost ?? outsideAddress() };
  const own = advertisedHost({ host, publicUrl: undefined });
  const chosen = nodeHost ?? own;
  return { bound: bare(chosen), dialled: chosen === "localhost" ? "127.0.0.1" : chosen };
}

function outsideAddress(): string {
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  const outside = addresses.filter(({ internal, scopeid }) => !internal && !scopeid);
  const ipv4 = outside.find(({ family }) => family === "IPv4");
  return ipv4?.address ?? (outside[0] ? `[${outside[0].address}]` : "127.0.0.1");
}
