/** HAProxy's PROXY protocol, in which a load balancer states the client's address before its traffic. */

import { canonicalAddress } from "./peer.ts";

export const PROXY_V1_SIGNATURE = Buffer.from("PROXY ");
export const PROXY_V2_SIGNATURE = Buffer.from("\r\n\r\n\0\r\nQUIT\n");

const V1_BYTES_MAX = 107;
const V1_LINE = /^PROXY (?:UNKNOWN(?: .*)?|TCP[46] (\S+) \S+ \d{1,5} \d{1,5})$/;
const V2_FIXED_BYTES = 16;
const V2_BYTES_MAX = 4096;
const V2_LOCAL = 0x20;
const V2_PROXY = 0x21;
const V2_IPV4 = 1;
const V2_IPV6 = 2;

export interface ProxyHeader {
  readonly sizeBytes: number;
  /** Absent if the proxy speaks for itself, as in a health check. */
  readonly address?: string;
}

/** The bytes begin with one of the signatures. Gives `undefined` until the whole header is there. */
export function parseProxyHeader(bytes: Buffer): ProxyHeader | "malformed" | undefined {
  return bytes[0] === PROXY_V1_SIGNATURE[0] ? parseLine(bytes) : parseBinary(bytes);
}

function parseLine(bytes: Buffer): ProxyHeader | "malformed" | undefined {
  const lineBytes = bytes.subarray(0, V1_BYTES_MAX).indexOf("\r\n");
  if (lineBytes < 0) return bytes.length < V1_BYTES_MAX ? undefined : "malformed";
  const match = V1_LINE.exec(bytes.toString("latin1", 0, lineBytes));
  if (!match) return "malformed";
  const sizeBytes = lineBytes + 2;
  if (match[1] === undefined) return { sizeBytes };
  const address = canonicalAddress(match[1]);
  return address ? { sizeBytes, address } : "malformed";
}

// After the signature: version and command (1 byte), family and protocol (1), length of the rest (2).
// The rest is the source and destination addresses, their two ports, and extensions that we skip.
function parseBinary(bytes: Buffer): ProxyHeader | "malformed" | undefined {
  if (bytes.length < V2_FIXED_BYTES) return undefined;
  const command = bytes.readUInt8(12);
  const family = bytes.readUInt8(13) >> 4;
  const sizeBytes = V2_FIXED_BYTES + bytes.readUInt16BE(14);
  if ((command !== V2_LOCAL && command !== V2_PROXY) || sizeBytes > V2_BYTES_MAX) return "malformed";
  if (bytes.length < sizeBytes) return undefined;
  if (command === V2_LOCAL || (family !== V2_IPV4 && family !== V2_IPV6)) return { sizeBytes };

  const addressBytes = family === V2_IPV4 ? 4 : 16;
  if (sizeBytes < V2_FIXED_BYTES + 2 * addressBytes + 4) return "malformed";
  const source = bytes.subarray(V2_FIXED_BYTES, V2_FIXED_BYTES + addressBytes);
  const text = family === V2_IPV4 ? source.join(".") : source.toString("hex").replace(/.{4}(?!$)/g, "$&:");
  return { sizeBytes, address: canonicalAddress(text) };
}
