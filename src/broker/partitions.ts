/** The visible rules of partitioned entities. All partitions share one table. */

import { crc32 } from "node:zlib";
import { messagingErrors } from "../errors/messaging.ts";
import type { IncomingMessage } from "../message/incoming-message.ts";
import { Property } from "../message/message.ts";
import { identifierText } from "../message/message-facts.ts";
import { PARTITION_COUNT } from "../resources/entity-sizes.ts";
import type { Entity } from "./entity.ts";
import { PARTITION_UNIT } from "./storage/entry.ts";

/** The place in the table of a number that a client gave. Undefined past the entity's last partition. */
export function sequenceOf({ topLevel }: Entity, sequenceNumber: number): number | undefined {
  const partitionCount = topLevel.settings.isPartitioned ? PARTITION_COUNT : 1;
  if (sequenceNumber >= partitionCount * PARTITION_UNIT) return undefined;
  return Math.max(sequenceNumber, 0) % PARTITION_UNIT;
}

export function partitionKeyOf(entity: Entity, message: IncomingMessage): string | undefined {
  const key = message.sessionId ?? message.partitionKey;
  if (key !== undefined || entity.settings.duplicateWindowMs === 0) return key;
  return identifierText(message.property(Property.messageId)) ?? undefined;
}

/** Without a key, messages go round the partitions. */
export function partitionOf(entity: Entity, key: string | undefined): number {
  if (!entity.settings.isPartitioned) return 0;
  return (key === undefined ? entity.main.table.nextSequence - 1 : crc32(key)) % PARTITION_COUNT;
}

/** A batch goes to one partition. */
export function checkPartitionKeys(entity: Entity, messages: readonly IncomingMessage[]): void {
  for (const { sessionId, partitionKey } of messages) {
    const hasBoth = sessionId !== undefined && partitionKey !== undefined;
    if (hasBoth && sessionId !== partitionKey) throw messagingErrors.partitionKeyMismatch();
  }
  const distinctKeys = new Set(messages.map((message) => partitionKeyOf(entity, message)));
  if (distinctKeys.size > 1) throw messagingErrors.mixedPartitionKeys();
}
