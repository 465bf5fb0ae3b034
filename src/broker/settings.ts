import { MIB } from "../bytes.ts";
import type { EntityDescription, QueueDescription, TopicDescription } from "../resources/descriptions.ts";
import { durationMs } from "../resources/duration.ts";
import { partitionSizeMb } from "../resources/entity-sizes.ts";
import type { Quotas } from "../resources/quotas/quotas.ts";

/** An entity's description in the units that the message path uses, and within the quotas. What its kind lacks is off. */
export function settingsOf(description: EntityDescription, quotas: Quotas) {
  const sending = description.kind === "subscription" ? undefined : description;
  const receiving = description.kind === "topic" ? undefined : description;
  const { status } = description;
  return {
    canSend: status === "Active" || status === "ReceiveDisabled",
    canReceive: status === "Active" || status === "SendDisabled",
    ttlMs: Math.min(Math.ceil(durationMs(description.defaultMessageTimeToLive)), quotas.limits.timeToLive),
    // Forwarding is a receive that never ends, so its source is never idle.
    autoDeleteMs: receiving?.forwardTo ? Infinity : Math.ceil(durationMs(description.autoDeleteOnIdle)),
    bytesMax: sending ? bytesMaxOf(sending, quotas) : 0,
    messageBytesMax: sending ? messageBytesMaxOf(sending, quotas) : 0,
    isPartitioned: sending?.enablePartitioning ?? false,
    duplicateWindowMs: sending?.requiresDuplicateDetection
      ? Math.ceil(durationMs(sending.duplicateDetectionHistoryTimeWindow))
      : 0,
    lockMs: receiving ? Math.ceil(durationMs(receiving.lockDuration)) : 0,
    deliveryCountMax: receiving?.maxDeliveryCount ?? 0,
    requiresSession: receiving?.requiresSession ?? false,
    deadLettersExpired: receiving?.deadLetteringOnMessageExpiration ?? false,
    deadLettersRuleFailures:
      description.kind === "subscription" && description.deadLetteringOnFilterEvaluationExceptions,
    forwardTo: receiving?.forwardTo,
    forwardDeadLettersTo: receiving?.forwardDeadLetteredMessagesTo,
  };
}

export type Settings = Readonly<ReturnType<typeof settingsOf>>;

function bytesMaxOf(entity: QueueDescription | TopicDescription, { limits }: Quotas): number {
  const partitionCount = entity.maxSizeInMegabytes / partitionSizeMb(entity);
  return Math.min(entity.maxSizeInMegabytes * MIB, limits.entitySize * partitionCount);
}

/** Only in Premium has an entity a limit of its own. */
function messageBytesMaxOf(entity: QueueDescription | TopicDescription, { plan, limits }: Quotas): number {
  const ownBytes = plan.tier === "Premium" ? entity.maxMessageSizeInKilobytes * 1024 : Infinity;
  return Math.min(ownBytes, limits.messageSize);
}
