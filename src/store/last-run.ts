/**
 * Tells a start how the last run ended. A process cannot report its own crash, so a small file says
 * whether it is inside LMDB's mapped pages, and is deleted by a clean stop.
 */

import fs from "node:fs";
import { join } from "node:path";
import { FILE_MODE, LAST_RUN_FILE } from "./data-folder.ts";

const INSIDE = Buffer.from("+");
const OUTSIDE = Buffer.from("-");
/** The writer is nearly always at work, so a crash there looks like a kill. It shows by coming again. */
const CRASH_LOOP_MS = 10 * 60_000;

export type Ending = "clean" | "abrupt" | "perhaps inside the store";

/** The file holds the mark, and then when the run began if the one before it had ended abruptly. */
export function lastEnding(folder: string): Ending {
  const path = join(folder, LAST_RUN_FILE);
  if (!fs.existsSync(path)) return "clean";
  const text = fs.readFileSync(path, "latin1");
  const isLooping = Date.now() - Number(text.slice(1)) < CRASH_LOOP_MS;
  return text.startsWith(INSIDE.toString()) || isLooping ? "perhaps inside the store" : "abrupt";
}

export class RunMark {
  readonly #path: string;
  readonly #file: number;

  constructor(folder: string, before: Ending) {
    this.#path = join(folder, LAST_RUN_FILE);
    this.#file = fs.openSync(this.#path, "w", FILE_MODE);
    this.#write(Buffer.from(`${OUTSIDE}${before === "clean" ? 0 : Date.now()}`));
  }

  inside<Result>(read: () => Result): Result {
    this.#write(INSIDE);
    try {
      return read();
    } finally {
      this.#write(OUTSIDE);
    }
  }

  remove(): void {
    fs.closeSync(this.#file);
    fs.rmSync(this.#path, { force: true });
  }

  #write(bytes: Buffer): void {
    try {
      fs.writeSync(this.#file, bytes, 0, bytes.length, 0);
    } catch {
      // A full disk must not stop the reads that would free it.
    }
  }
}
