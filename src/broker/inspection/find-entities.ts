/** Searches and adds up a namespace's entities, which are all in memory. */

import { pathKey } from "../../resources/paths.ts";
import type { EntityKind } from "../../resources/properties.ts";
import type { EntityInfo, Page } from "../contract.ts";
import type { Entity } from "../entity.ts";
import { infoOf, sizeInBytesOf } from "../entity-info.ts";

export const ENTITY_ORDERS = ["name", "active", "scheduled", "deadLetter", "size"] as const;

export interface EntitySearch extends Page {
  readonly kind: EntityKind;
  /** Left out, the subscriptions are those of every topic. */
  readonly topicName?: string;
  /** A part of the name, in any case. */
  readonly text?: string;
  /** By name, or else the largest first. */
  readonly order: (typeof ENTITY_ORDERS)[number];
}

/** A topic's are its own and those of its subscriptions. */
export interface Backlog {
  active: number;
  scheduled: number;
  deadLetter: number;
}

export interface Totals extends Backlog, Record<EntityKind, number> {}

export function findEntities(entities: Iterable<Entity>, search: EntitySearch) {
  const { kind, order, skip, top } = search;
  const text = pathKey(search.text ?? "");
  const found: { entity: Entity; key: string; weight: number }[] = [];
  for (const entity of entities) {
    const { description } = entity.record;
    if (description.kind !== kind) continue;
    const key = pathKey(description.name);
    if (key.includes(text)) found.push({ entity, key, weight: weightOf(entity, order) });
  }
  found.sort((left, right) => right.weight - left.weight || (left.key < right.key ? -1 : 1));
  const page = found.slice(skip, skip + top).map(({ entity }) => withBacklog(entity));
  return { total: found.length, entities: page };
}

export function withBacklog(entity: Entity): EntityInfo & { readonly backlog: Backlog } {
  return { ...infoOf(entity), backlog: backlogOf(entity) };
}

export function totalsOf(entities: Iterable<Entity>): Totals {
  const totals = { queue: 0, topic: 0, subscription: 0, active: 0, scheduled: 0, deadLetter: 0 };
  for (const entity of entities) {
    totals[entity.record.description.kind]++;
    addBacklog(totals, entity);
  }
  return totals;
}

function weightOf(entity: Entity, order: EntitySearch["order"]): number {
  if (order === "name") return 0;
  return order === "size" ? sizeInBytesOf(entity) : backlogOf(entity)[order];
}

function backlogOf(entity: Entity): Backlog {
  const backlog = { active: 0, scheduled: 0, deadLetter: 0 };
  addBacklog(backlog, entity);
  for (const subscription of entity.fanout?.subscriptions.values() ?? []) addBacklog(backlog, subscription);
  return backlog;
}

function addBacklog(backlog: Backlog, { queues }: Entity): void {
  for (const { subqueue, table } of queues) {
    backlog[subqueue === "main" ? "active" : "deadLetter"] += table.count - table.scheduledCount;
    backlog.scheduled += table.scheduledCount;
  }
}
