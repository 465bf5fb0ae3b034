import type { Subqueue } from "../resources/paths.ts";
import type { EntityInfo } from "./contract.ts";
import type { Entity } from "./entity.ts";

export function infoOf(entity: Entity): EntityInfo {
  const { fanout, record } = entity;
  const { count, scheduledCount, accessedAtMs } = entity.main.table;
  const countIn = (subqueue: Subqueue) =>
    entity.queues.find((queue) => queue.subqueue === subqueue)?.table.count ?? 0;
  const deadLetter = countIn("deadLetter");
  const transferDeadLetter = countIn("transferDeadLetter");
  return {
    description: record.description,
    createdAtMs: record.createdAtMs,
    updatedAtMs: record.updatedAtMs,
    revision: record.revision,
    accessedAtMs: accessedAtMs || undefined,
    sizeInBytes: sizeInBytesOf(entity),
    counts: {
      active: count - scheduledCount,
      scheduled: scheduledCount,
      deadLetter,
      transferDeadLetter,
      total: count + deadLetter + transferDeadLetter,
    },
    subscriptionCount: fanout?.subscriptions.size ?? 0,
    sqlFilterCount: fanout?.filterCounts.sql ?? 0,
    correlationFilterCount: fanout?.filterCounts.correlation ?? 0,
  };
}

/** A topic is as large as its largest subscription, since they share the bodies. */
export function sizeInBytesOf({ bytes, fanout }: Entity): number {
  let largest = 0;
  for (const subscription of fanout?.subscriptions.values() ?? [])
    largest = Math.max(largest, subscription.bytes);
  return bytes + largest;
}
