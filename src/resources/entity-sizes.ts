/** The sizes that a queue or topic may be given. */

import { MIB } from "../bytes.ts";
import type { QueueDescription, Tier } from "./descriptions.ts";
import { QUOTAS } from "./quotas/table.ts";

export const PARTITION_COUNT = 16;

const SIZES_MB = [1024, 2048, 3072, 4096, 5120, 10240, 20480, 40960, 81920];
const PARTITION_SIZES_MB = tierSizesMb("Standard");

type Sized = Pick<QueueDescription, "maxSizeInMegabytes" | "enablePartitioning">;

export function tierSizesMb(tier: Tier): number[] {
  return SIZES_MB.filter((sizeMb) => sizeMb * MIB <= QUOTAS.entitySize.defaults[tier]);
}

export function isWholeGigabytes(sizeMb: number): boolean {
  return sizeMb > 0 && sizeMb % 1024 === 0;
}

/**
 * As Azure reports it: a partitioned entity has the size it asked for in each partition. A client that
 * reads an entity and writes it back sends that total, so totals are accepted too.
 */
export function totalSizeMb(askedMb: number, isPartitioned: boolean): number {
  return isPartitioned && PARTITION_SIZES_MB.includes(askedMb) ? askedMb * PARTITION_COUNT : askedMb;
}

/** The size that was asked for, which is what the quota bounds. */
export function partitionSizeMb({ maxSizeInMegabytes, enablePartitioning }: Sized): number {
  const shareMb = maxSizeInMegabytes / PARTITION_COUNT;
  return enablePartitioning && PARTITION_SIZES_MB.includes(shareMb) ? shareMb : maxSizeInMegabytes;
}
