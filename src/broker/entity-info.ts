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
  const subscriptions = [...(fanout?.subscriptions.values() ?? [])];
  return {
    description: record.description,
    createdAtMs: record.createdAtMs,
    updatedAtMs: record.updatedAtMs,
    revision: record.revision,
    accessedAtMs: accessedAtMs || undefined,
    sizeInBytes: entity.bytes + Math.max(0, ...subscriptions.map(({ bytes }) => bytes)),
    counts: {
      active: count - scheduledCount,
      scheduled: scheduledCount,
      deadLetter,
      transferDeadLetter,
      total: count + deadLetter + transferDeadLetter,
    },
    subscriptionCount: subscriptions.length,
    sqlFilterCount: fanout?.filterCounts.sql ?? 0,
    correlationFilterCount: fanout?.filterCounts.correlation ?? 0,
  };
}
