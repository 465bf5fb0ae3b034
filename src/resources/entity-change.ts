/** The rules for creating or updating an entity that depend on what exists already. */

import { resourceErrors } from "../errors/resources.ts";
import type { EntityDescription } from "./descriptions.ts";

export interface ChangeContext {
  /** What is now at the entity's path, if anything. */
  readonly previous: EntityDescription | undefined;
  /** Looks up a path, ignoring case. */
  find(path: string): EntityDescription | undefined;
}

const IMMUTABLE_PROPERTIES = ["requiresSession", "requiresDuplicateDetection", "enablePartitioning"] as const;
const FORWARDING_PROPERTIES = ["forwardTo", "forwardDeadLetteredMessagesTo"] as const;

type Immutables = { readonly kind: string } & Partial<Record<(typeof IMMUTABLE_PROPERTIES)[number], boolean>>;

function checkImmutables(next: Immutables, previous: Immutables): void {
  for (const property of IMMUTABLE_PROPERTIES) {
    if (next[property] !== previous[property]) throw resourceErrors.immutableProperty(property, next.kind);
  }
}

export function checkEntityChange(next: EntityDescription, context: ChangeContext): void {
  const { previous } = context;
  if (previous) {
    if (previous.kind !== next.kind) throw resourceErrors.otherKindExists(next.name, previous.kind);
    checkImmutables(next, previous);
  }
  if (next.kind === "topic") return;

  if (next.kind === "subscription" && context.find(next.topicName)?.kind !== "topic") {
    throw resourceErrors.topicNotFound(next.topicName);
  }
  for (const property of FORWARDING_PROPERTIES) {
    const path = next[property];
    if (path === undefined) continue;
    const target = context.find(path);
    if (!target) throw resourceErrors.forwardTargetNotFound(property, path);
    if (target.kind === "subscription") throw resourceErrors.forwardTargetIsSubscription(property, path);
  }
}
