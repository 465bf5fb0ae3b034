import type { Context } from "./context.ts";
import { Alarm } from "./deadlines.ts";
import type { Entity } from "./entity.ts";

/** Calls `onIdle` when the entity has gone unused for its AutoDeleteOnIdle. */
export function watchIdleness({ clock, deadlines }: Context, entity: Entity, onIdle: () => void): Alarm {
  const { autoDeleteMs } = entity.settings;
  // Reads are not written down, so the wait starts afresh with each start and each update.
  let busyAtMs = clock.now();
  const alarm = new Alarm(deadlines, () => {
    if (isBusy(entity)) busyAtMs = clock.now();
    const subscriptions = [...(entity.fanout?.subscriptions.values() ?? [])];
    const changedAtMs = subscriptions.map(({ record }) => record.updatedAtMs);
    const idleAtMs = Math.max(busyAtMs, entity.main.table.accessedAtMs, ...changedAtMs) + autoDeleteMs;
    if (idleAtMs <= clock.now()) onIdle();
    else alarm.ringBy(idleAtMs);
  });
  alarm.ringBy(busyAtMs + autoDeleteMs);
  return alarm;
}

function isBusy(entity: Entity): boolean {
  if (entity.main.table.scheduledCount > 0 || entity.queues.some((queue) => queue.isWaitedOn)) return true;
  return [...(entity.fanout?.subscriptions.values() ?? [])].some(isBusy);
}
