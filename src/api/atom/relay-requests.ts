/** In a Relay namespace, administration and HTTP senders share each hybrid connection's path. */

import type { IncomingMessage } from "node:http";
import { isMeantForBusway } from "../../auth/credential-form.ts";
import type { HybridConnections } from "../../relay/hybrid-connections.ts";
import { barePath } from "../../resources/paths.ts";

/** Whether the request is for the Atom API, and not for a listener. */
export function isRelayAdministration(
  { url = "", method = "", headers }: IncomingMessage,
  hybridConnections: HybridConnections,
): boolean {
  const [rawPath = "", search = ""] = url.split("?", 2);
  const path = barePath(rawPath);
  if (/^\$(resources\/|namespaceinfo$)/i.test(path)) return true;
  // Microsoft's Relay client says so itself.
  if (String(headers["x-process-at"]).toLowerCase() === "servicebus") return true;

  const query = new URLSearchParams(search);
  if (!query.has("api-version") || !["GET", "PUT", "DELETE"].includes(method)) return false;
  const matched = hybridConnections.match(path);
  if (!matched) return true;

  const isSignedAsSender = "servicebusauthorization" in headers || query.has("sb-hc-token");
  const { authorization } = headers;
  if (isSignedAsSender || !authorization) return false;
  if (!matched.requiresClientAuthorization && !isMeantForBusway(authorization)) return false;
  const hasOwnVersion = /^\d{4}-\d\d$/.test(query.get("api-version") ?? "");
  const isAtom = /^application\/atom\+xml/i.test(headers["content-type"] ?? "");
  return hasOwnVersion && (isAtom || hybridConnections.find(path) !== undefined);
}
