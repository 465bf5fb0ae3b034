/** Refusals for size. Where the entity's own setting is the limit, the cure is to change that. */

import { MIB } from "../bytes.ts";
import type { BuswayError } from "../errors/busway-error.ts";
import { messagingErrors } from "../errors/messaging.ts";
import { quotaErrors } from "../errors/quotas.ts";
import { partitionSizeMb, tierSizesMb } from "../resources/entity-sizes.ts";
import type { Quotas } from "../resources/quotas/quotas.ts";
import type { Entity } from "./entity.ts";

function updateCommand({ plan }: Quotas, { path, fanout }: Entity, flag: string, value: number): string {
  return `busway ${fanout ? "topic" : "queue"} update ${path} --${flag} ${value} -n ${plan.name}`;
}

/** `entity` is a queue or a topic. */
export function messageTooLarge(quotas: Quotas, entity: Entity, size: number, deliveryId = 0): BuswayError {
  const limit = entity.settings.messageBytesMax;
  const sizeKb = Math.ceil(size / MIB) * 1024;
  const command = updateCommand(quotas, entity, "max-message-size-in-kilobytes", sizeKb);
  const own = size <= quotas.limits.messageSize ? { limit, command } : undefined;
  const error = messagingErrors.messageTooLarge(size, limit, deliveryId);
  return quotas.refusal("messageSize", { use: size, subject: entity.path, own }, error);
}

export function entityFull(quotas: Quotas, entity: Entity, bytes: number, addedBytes: number): BuswayError {
  const { topLevel, path } = entity;
  const { bytesMax } = topLevel.settings;
  const error = messagingErrors.entityFull(topLevel.fanout ? "Topic" : "Queue", path, bytes, bytesMax);
  const { description } = topLevel.record;
  if (description.kind === "subscription") return error;

  // The quota is on each partition's share.
  const sizeMb = partitionSizeMb(description);
  const partitionCount = description.maxSizeInMegabytes / sizeMb;
  const quotaMb = quotas.limits.entitySize / MIB;
  const nextMb = tierSizesMb(quotas.plan.tier).find((allowedMb) => allowedMb > sizeMb) ?? sizeMb + 1024;
  if (nextMb <= quotaMb) {
    const command = updateCommand(quotas, topLevel, "max-size-in-megabytes", nextMb);
    return quotas.refusal(
      "entitySize",
      { use: bytes, subject: path, own: { limit: bytesMax, command } },
      error,
    );
  }
  const wanted = Math.max((bytes + addedBytes) / partitionCount, quotas.limits.entitySize + 1);
  return quotas.refusal("entitySize", { use: bytes / partitionCount, wanted, subject: path }, error);
}

/** Undefined when there is room. */
export function namespaceRefusal(quotas: Quotas, bytes: number, addedBytes: number): BuswayError | undefined {
  const wanted = bytes + addedBytes;
  if (quotas.gauges.namespaceSize.admits(wanted)) return undefined;
  return quotas.refusal("namespaceSize", { use: bytes, wanted }, quotaErrors.namespaceFull(quotas.plan.name));
}
