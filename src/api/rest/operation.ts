/** Which messaging operation a request asks for, if any, and whether its caller may do it. */

import { httpErrors } from "../../errors/http.ts";
import { type Address, barePath, parseAddress } from "../../resources/paths.ts";
import { parseTarget } from "../atom/target.ts";
import { type Call, requireRight } from "../http/call.ts";

export interface Operation {
  readonly kind: "send" | "peekLock" | "receiveAndDelete" | "complete" | "unlock" | "renew";
  /** The entity with its subqueue, bare. */
  readonly path: string;
  readonly address: Address;
  /** Empty unless the operation is on a locked message. */
  readonly lockToken: string;
}

/** Matched before unescaping, because a message id may hold an escaped slash. */
const HEAD = /^(.+)\/messages\/head\/?$/i;
const LOCK = /^(.+)\/messages\/[^/]+\/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\/?$/i;

export const REST_ROUTES: readonly (readonly [method: string, pattern: RegExp, kind: Operation["kind"]])[] = [
  ["POST", /^(.+)\/messages\/?$/i, "send"],
  ["POST", HEAD, "peekLock"],
  ["DELETE", HEAD, "receiveAndDelete"],
  ["DELETE", LOCK, "complete"],
  ["PUT", LOCK, "unlock"],
  ["POST", LOCK, "renew"],
];

function matchRoute({ method, rawPath, namespace }: Call): Operation | undefined {
  for (const [routeMethod, pattern, kind] of REST_ROUTES) {
    const [, written, lockToken = ""] = (routeMethod === method && pattern.exec(rawPath)) || [];
    if (written === undefined) continue;
    const entity = namespace.respell(written);
    return {
      kind,
      path: barePath(entity),
      address: parseAddress(entity),
      lockToken: lockToken.toLowerCase(),
    };
  }
  return undefined;
}

/** Undefined for a request to the administration API, which uses PUT and DELETE on names such as `a/messages/head`. */
export function findOperation(call: Call): Operation | undefined {
  const operation = matchRoute(call);
  if (!operation) return undefined;
  if (operation.address.isManagement) throw httpErrors.unsupportedMethod(call.method, operation.path);
  if (call.method === "POST") return operation;

  // A subscription may be called `messages`, and its rule may have a GUID for a name.
  if (parseTarget(operation.path).kind === "subscriptions") return undefined;

  const { admin } = call.namespace.broker;
  const wholePath = barePath(call.namespace.respell(call.rawPath));
  if (!admin.find(wholePath)) return operation;
  if (!admin.find(operation.address.entity)) return undefined;

  // Either guess would destroy something: a message or an entity.
  if (!call.grant.allows(wholePath, "Manage")) authorize(call, operation);
  throw httpErrors.ambiguousPath(wholePath, operation.path);
}

/**
 * Azure's samples sign the URL that they call, so a token may be for `orders/messages` rather than `orders`.
 * Such a token is not honoured if that longer path is an entity, for which it may have been meant.
 */
export function authorize(call: Call, { kind, path }: Operation): void {
  const right = kind === "send" ? "Send" : "Listen";
  if (call.grant.allows(path, right)) return;

  const wholePath = barePath(call.rawPath);
  let signedPath = path;
  for (const segment of wholePath.slice(path.length + 1).split("/", 3)) {
    signedPath += `/${segment}`;
    if (call.namespace.broker.admin.find(signedPath)) break;
    if (call.grant.allows(path, right, signedPath)) return;
  }
  requireRight(call.grant, path, right);
}
