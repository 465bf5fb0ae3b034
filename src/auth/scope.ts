/** Which paths and rights a credential reaches. */

import type { Right } from "../resources/descriptions.ts";

/** Whether the path is the scope or lies under it. Both are path keys; the empty scope is the namespace. */
export function covers(scope: string, path: string): boolean {
  if (scope === "" || scope === path) return true;
  return path.startsWith(scope) && path[scope.length] === "/";
}

/** What no entity's name can go on with. */
const PART_OF_ENTITY = /^(?:$|\/\$|\/subscriptions(?:$|\/))/;

/**
 * Whether the path is the entity or a part of it. Narrower than `covers`, because names may hold slashes:
 * `orders/eu` is a queue of its own, which a key of `orders` must not open.
 */
export function belongsTo(entity: string, path: string): boolean {
  if (entity === "" || entity.includes("/subscriptions/")) return covers(entity, path);
  return path.startsWith(entity) && PART_OF_ENTITY.test(path.slice(entity.length));
}

export function includesRight(rights: readonly Right[], right: Right): boolean {
  return rights.includes(right) || rights.includes("Manage");
}
