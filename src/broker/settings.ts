import type { EntityDescription } from "../resources/descriptions.ts";
import { durationMs } from "../resources/duration.ts";

/** An entity's description in the units that the message path uses. What its kind lacks is switched off. */
export function settingsOf(description: EntityDescription) {
  const sending = description.kind === "subscription" ? undefined : description;
  const receiving = description.kind === "topic" ? undefined : description;
  const { status } = description;
  return {
    canSend: status === "Active" || status === "ReceiveDisabled",
    canReceive: status === "Active" || status === "SendDisabled",
    ttlMs: Math.ceil(durationMs(description.defaultMessageTimeToLive)),
    // Forwarding is a receive that never ends, so its source is never idle.
    autoDeleteMs: receiving?.forwardTo ? Infinity : Math.ceil(durationMs(description.autoDeleteOnIdle)),
    bytesMax: (sending?.maxSizeInMegabytes ?? 0) * 1024 * 1024,
    messageBytesMax: (sending?.maxMessageSizeInKilobytes ?? 0) * 1024,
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
