/** A file that holds disk space for the day the disk is full: LMDB needs new pages even to delete. */

import { randomBytes } from "node:crypto";
import { statSync, truncateSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { FILE_MODE, RESERVE_FILE } from "./data-folder.ts";

const PIECE_BYTES = 256 * 1024;

export class Reserve {
  readonly #path: string;

  constructor(folder: string) {
    this.#path = join(folder, RESERVE_FILE);
  }

  get bytes(): number {
    return statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Hands up to this much back to the file system. */
  release(bytes: number): void {
    const held = this.bytes;
    if (held > 0) truncateSync(this.#path, Math.max(0, held - bytes));
  }

  /** What it could write before a failure stays. */
  async growTo(bytes: number): Promise<void> {
    // A file system may store zeros in no space at all.
    const piece = randomBytes(PIECE_BYTES);
    const file = await open(this.#path, "a", FILE_MODE);
    try {
      for (let held = this.bytes; held < bytes; held += PIECE_BYTES) await file.appendFile(piece);
    } finally {
      await file.close();
    }
  }
}
