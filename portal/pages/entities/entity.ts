/** How the portal names an entity. Its page and its place in the host API share one path. */

import type { FoundEntityView } from "../../../src/api/host/search-routes.ts";
import type { EntityKind } from "../../../src/resources/properties.ts";
import { path } from "../../api/client.ts";

export type Entity = FoundEntityView;

export const KIND_NAMES: Readonly<Record<EntityKind, string>> = {
  queue: "Queue",
  topic: "Topic",
  subscription: "Subscription",
};

/** Below the namespace's own path. */
export function collectionPath(kind: EntityKind, topicName = ""): string {
  return kind === "subscription" ? path`/topics/${topicName}/subscriptions` : `/${kind}s`;
}

export function topicOf(entity: Entity): string | undefined {
  return entity.kind === "subscription" ? entity.topicName : undefined;
}

export function entityHref(base: string, entity: Entity): string {
  return base + collectionPath(entity.kind, topicOf(entity)) + path`/${entity.name}`;
}

/** As clients address it. */
export function addressOf(name: string, topicName?: string): string {
  return topicName === undefined ? name : `${topicName}/Subscriptions/${name}`;
}

export function entityAddress(entity: Entity): string {
  return addressOf(entity.name, topicOf(entity));
}
