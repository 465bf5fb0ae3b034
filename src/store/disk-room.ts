/**
 * Knows how much more the data folder can take, so that sends are refused before a commit fails.
 * Room is what the file system has free, and the pages that the data file has freed: it never shrinks.
 */

import { statfsSync } from "node:fs";
import { constants } from "node:os";
import { MIB } from "../bytes.ts";
import type { Log } from "../log.ts";
import type { FileUse, Write } from "./lmdb-environment.ts";
import { Reserve } from "./reserve.ts";
import type { Room } from "./store.ts";

/** Sends leave this much for settlements, for what is on its way, and for the pages that a commit copies. */
const MARGIN_BYTES = 2 * MIB;
/** The reserve follows the data file, since a larger backlog changes more pages while it drains. */
const RESERVE = { share: 1 / 16, bytesMin: 2 * MIB, bytesMax: 32 * MIB };
/** Given up at a time, so that a program that goes on filling the disk cannot take it all. */
const SLICE_BYTES = MIB / 4;
const RECORD_OVERHEAD_BYTES = 256;
const UNMEASURED_BYTES_MAX = 16 * MIB;
const REGROW_PAUSE_MS = 1000;
const NO_SPACE: readonly unknown[] = [constants.errno.ENOSPC, constants.errno.EDQUOT];

export function costOf(writes: readonly Write[]): number {
  let bytes = 0;
  for (const write of writes) bytes += write[1] ? write[1].length + RECORD_OVERHEAD_BYTES : 0;
  return bytes;
}

function freeBytesAt(folder: string): number {
  const { bavail, bsize, blocks } = statfsSync(folder);
  // Some virtual file systems report no size at all.
  return blocks === 0 ? Number.MAX_SAFE_INTEGER : bavail * bsize;
}

/** A start writes a few small files, here and in the user's folder, which is often on the same disk. */
export function makeRoomToStart(folder: string): void {
  if (freeBytesAt(folder) < SLICE_BYTES / 4) new Reserve(folder).release(SLICE_BYTES);
}

export class DiskRoom implements Room {
  readonly #folder: string;
  readonly #reserve: Reserve;
  readonly #fileUse: () => FileUse | undefined;
  readonly #log: Log;
  #spareBytes = 0;
  #pendingBytes = 0;
  #unmeasuredBytes = 0;
  /** Seemed free, yet a commit could not use it: pages in gaps too small, or space beyond a user's quota. */
  #strandedBytes = 0;
  #growing: Promise<void> | undefined;
  #mayGrowAtMs = 0;
  #isFull = false;

  /** `fileUse` gives undefined while the database is closed. */
  constructor(folder: string, fileUse: () => FileUse | undefined, log: Log) {
    this.#folder = folder;
    this.#reserve = new Reserve(folder);
    this.#fileUse = fileUse;
    this.#log = log;
  }

  admits(bytes: number): boolean {
    if (bytes <= this.#spareBytes) return true;
    this.#measure();
    if (bytes <= this.#spareBytes) return true;
    if (!this.#isFull && this.#spareBytes < MARGIN_BYTES) {
      this.#isFull = true;
      this.#log.error({ folder: this.#folder }, "The disk is full. Sends are refused, and receivers go on.");
    }
    return false;
  }

  beginCommit(bytes: number): void {
    this.#pendingBytes += bytes;
    this.#spareBytes -= bytes;
  }

  /** Measures more often as the room shrinks. */
  endCommit(bytes: number): void {
    this.#pendingBytes -= bytes;
    this.#unmeasuredBytes += bytes;
    if (this.#unmeasuredBytes >= Math.min(UNMEASURED_BYTES_MAX, this.#spareBytes / 8)) this.#measure();
  }

  /** After a failed commit. True if it failed for want of space, and enough has been freed to try again. */
  async makeRoomAfter(error: unknown, commitBytes: number): Promise<boolean> {
    await this.#growing;
    // LMDB reports a write that was cut short as an input/output error.
    const isFull = NO_SPACE.includes((error as { code?: unknown }).code) || freeBytesAt(this.#folder) < MIB;
    const use = this.#fileUse();
    if (!isFull || !use) return false;
    const heldBytes = this.#reserve.bytes;
    const seemedFree = freeBytesAt(this.#folder) + use.fileBytes - use.usedBytes;
    this.#strandedBytes = Math.max(0, seemedFree - commitBytes);
    this.#spareBytes = 0;
    this.#mayGrowAtMs = performance.now() + REGROW_PAUSE_MS;
    // The reserve is for receivers, so sends that were already on their way may not use it up.
    const isWorthIt = heldBytes > 0 && commitBytes <= heldBytes / 2;
    this.#reserve.release(SLICE_BYTES + (isWorthIt ? commitBytes : 0));
    return isWorthIt;
  }

  async idle(): Promise<void> {
    await this.#growing;
  }

  #measure(): void {
    try {
      const use = this.#fileUse();
      if (use) this.#takeIn(use, freeBytesAt(this.#folder), this.#reserve.bytes);
    } catch {
      // The folder has been moved or the disk fails. Commits will tell, if it matters.
      this.#spareBytes = UNMEASURED_BYTES_MAX;
    }
  }

  #takeIn({ fileBytes, usedBytes }: FileUse, freeBytes: number, heldBytes: number): void {
    const wantedBytes = Math.min(Math.max(fileBytes * RESERVE.share, RESERVE.bytesMin), RESERVE.bytesMax);
    const missingBytes = Math.max(0, wantedBytes - heldBytes);
    const usableBytes = freeBytes + fileBytes - usedBytes - this.#strandedBytes;
    this.#spareBytes = usableBytes - missingBytes - MARGIN_BYTES - this.#pendingBytes;
    this.#unmeasuredBytes = 0;

    const shouldGrow = missingBytes > 0 || this.#strandedBytes > 0;
    if (shouldGrow && freeBytes > missingBytes + MARGIN_BYTES) this.#grow(wantedBytes);
    if (this.#isFull && this.#spareBytes >= 2 * MARGIN_BYTES) {
      this.#isFull = false;
      this.#log.info({ folder: this.#folder }, "The disk has room again.");
    }
  }

  #grow(wantedBytes: number): void {
    if (this.#growing || performance.now() < this.#mayGrowAtMs) return;
    // Only a write shows that the space which the file system reports is ours to use again.
    const proofBytes = this.#strandedBytes > 0 ? MIB : 0;
    this.#growing = this.#reserve
      .growTo(wantedBytes + proofBytes)
      .then(() => {
        if (proofBytes > 0) this.#reserve.release(proofBytes);
        this.#strandedBytes = 0;
      })
      .catch(() => {
        this.#mayGrowAtMs = performance.now() + REGROW_PAUSE_MS;
      })
      .finally(() => {
        this.#growing = undefined;
      });
  }
}
