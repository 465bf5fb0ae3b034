/**
 * Notices that files have changed, by asking for their status. File events would miss an editor that saves by
 * renaming, a swapped link as in a Kubernetes volume, and most folders that are mounted into a container.
 */

import { stat } from "node:fs/promises";
import { systemCode } from "../errors/access.ts";
import type { Clock, Timer } from "../time/clock.ts";

export const POLL_MS = 200;

function stampOf(file: string): Promise<string> {
  return stat(file).then(
    ({ ino, size, mtimeMs, ctimeMs }) => `${ino} ${size} ${mtimeMs} ${ctimeMs}`,
    systemCode,
  );
}

async function stampOfAll(files: readonly string[]): Promise<string> {
  return (await Promise.all(files.map(stampOf))).join();
}

export class FileWatch {
  readonly #files: readonly string[];
  readonly #realClock: Clock;
  #reported: string;
  #lastSeen: string;
  #timer: Timer | undefined;
  #polling: Promise<void> | undefined;
  #isClosed = false;

  /** Call this before the files are first read, so that no change is missed. It holds nothing until `start`. */
  static async open(files: readonly string[], realClock: Clock): Promise<FileWatch | undefined> {
    return files.length === 0 ? undefined : new FileWatch(files, realClock, await stampOfAll(files));
  }

  private constructor(files: readonly string[], realClock: Clock, stamp: string) {
    this.#files = files;
    this.#realClock = realClock;
    this.#reported = stamp;
    this.#lastSeen = stamp;
  }

  /** Calls to `onChange` never overlap. It must not reject. */
  start(onChange: () => Promise<void>): void {
    if (this.#isClosed) return;
    this.#timer = this.#realClock.at(this.#realClock.now() + POLL_MS, () => {
      this.#polling = this.#poll(onChange).then(() => this.start(onChange));
      return this.#polling;
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#timer?.cancel();
    await this.#polling;
  }

  /** A change counts once it has stood for a whole interval, so that a save in several steps is one. */
  async #poll(onChange: () => Promise<void>): Promise<void> {
    const stamp = await stampOfAll(this.#files);
    const isSettled = stamp === this.#lastSeen;
    this.#lastSeen = stamp;
    if (!isSettled || stamp === this.#reported) return;
    this.#reported = stamp;
    await onChange();
  }
}
