/** How entities and their parts are addressed. Names and keywords ignore case. */

import { unescape as unescapeText } from "node:querystring";
import type { EntityDescription } from "./descriptions.ts";

export type Subqueue = "main" | "deadLetter" | "transferDeadLetter";

export interface Address {
  /** `queue`, `topic` or `topic/Subscriptions/name`, as the client spelt it. */
  readonly entity: string;
  readonly subqueue: Subqueue;
  readonly isManagement: boolean;
}

/** Ends the name of an entity that lasts only as long as some link, and so never past a restart. */
export const NON_DURABLE_SUFFIX = "$ND";
export const DURABLE_SUFFIX = "$D";

export const SUBQUEUE_SUFFIXES: Readonly<Record<Subqueue, string>> = {
  main: "",
  deadLetter: "/$DeadLetterQueue",
  transferDeadLetter: "/$Transfer/$DeadLetterQueue",
};

const ADDRESS =
  /^(.*?)(\/\$transfer(?=\/\$deadletterqueue))?(\/\$deadletterqueue)?((?:^|\/)\$management)?$/is;

/** A name that the broker made for a JMS client. No user may put a `$` in one. */
export function isJmsName(name: string): boolean {
  return name.endsWith(DURABLE_SUFFIX) || name.endsWith(NON_DURABLE_SUFFIX);
}

export function subscriptionPath(topicName: string, name: string): string {
  return `${topicName}/Subscriptions/${name}`;
}

export function entityPath(description: EntityDescription): string {
  if (description.kind !== "subscription") return description.name;
  return subscriptionPath(description.topicName, description.name);
}

/** The form under which paths are compared. */
export function pathKey(path: string): string {
  return path.toLowerCase();
}

/** Reduces a path or URL to a bare, unescaped path: each SDK writes addresses in its own way. */
export function barePath(address: string): string {
  const path = address.replace(/^[a-z][a-z0-9+.-]*:\/\/[^/]*/i, "");
  const segments = unescapeText(path).split("/");
  return segments.filter((segment) => segment !== "").join("/");
}

/** Azure's portal and Resource Manager write `a/b` as `a~b`, and names that were copied from there keep that form. */
export function slashesForTildes(address: string): string {
  return address.replace(/~|%7e/gi, "/");
}

export function parseAddress(address: string): Address {
  const [, entity = "", transfer, deadLetter, management] = ADDRESS.exec(barePath(address)) ?? [];
  let subqueue: Subqueue = "main";
  if (deadLetter) subqueue = transfer ? "transferDeadLetter" : "deadLetter";
  return { entity, subqueue, isManagement: management !== undefined };
}
