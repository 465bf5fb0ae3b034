import { isIPv4 } from "node:net";

/** Whether a host name or an address, as Node or a URL writes it, can only mean this machine. */
export function isLoopback(host: string): boolean {
  if (isIPv4(host)) return host.startsWith("127.");
  return host === "::1" || host === "[::1]" || /(?:^|\.)localhost$/i.test(host);
}
