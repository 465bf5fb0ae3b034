import { isIP, SocketAddress } from "node:net";

/** Who is at the other end of a connection or a request. */
export interface Peer {
  /** The client's address, as a trusted proxy reports it if there is one. */
  readonly address: string;
  /** The client is on this machine. */
  readonly isLoopback: boolean;
  /** The client uses TLS, to Busway or to a trusted proxy that says so. */
  readonly isSecure: boolean;
  /** The name asked for in the TLS handshake, in lower case. */
  readonly serverName: string | undefined;
  /** It has TLS or may do without. If false, answer `GET /health` and nothing else. */
  readonly meetsTlsRule: boolean;
}

/** One spelling for each address, and IPv4 as itself when it came through an IPv6 socket. */
export function canonicalAddress(text: string): string | undefined {
  const version = isIP(text);
  if (version === 0) return undefined;
  if (version === 4) return text;
  const [address] = text.split("%", 1);
  return new SocketAddress({ address, family: "ipv6" }).address.replace(/^::ffff:(?=\d+\.)/, "");
}
