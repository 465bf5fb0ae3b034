/** The time by which one namespace's metrics are dated, and their one timer. With no news, it sets none. */

import { setImmediate } from "node:timers/promises";
import type { Clock, Timer } from "../time/clock.ts";
import { MINUTE_MS } from "../time/units.ts";

/** Divides a minute, so that a collection never spans two. */
const COLLECTION_MS = 5_000;
const COLLECTORS_PER_TURN = 128;
const HEARTBEAT_MS = 60 * MINUTE_MS;

export interface TimelineListener {
  /** The minute of `timeMs` had news, and ends at `endMs`. */
  onMinuteEnd(endMs: number): void;
  /** Asked when there is no news: whether to wake on the hour all the same. */
  wantsHeartbeat(): boolean;
  onHeartbeat(): void;
}

export class Timeline {
  /** It never falls, though the wall clock may, and it waits for the collectors of its own five seconds. */
  timeMs: number;
  readonly #clock: Clock;
  readonly #listener: TimelineListener;
  readonly #collectors: (() => void)[] = [];
  #hasNews = false;
  #isRunning = false;
  #isCollecting = false;
  #timer: Timer | undefined;
  #wakeAtMs = Number.POSITIVE_INFINITY;

  constructor(clock: Clock, listener: TimelineListener) {
    this.#clock = clock;
    this.#listener = listener;
    this.timeMs = clock.now();
  }

  /** Goes on from an earlier time, at which there may have been news. */
  start(timeMs: number, hasNews: boolean): void {
    this.timeMs = timeMs;
    this.#hasNews ||= hasNews;
    this.#isRunning = true;
    this.#advance();
    this.#schedule();
  }

  stop(): void {
    this.#isRunning = false;
    this.#timer?.cancel();
  }

  /** Call it before recording anything. */
  noteNews(): void {
    if (this.#isCollecting) return;
    const nowMs = this.#clock.now();
    const isHeldBack = this.#collectors.length > 0 && nowMs >= this.#next(COLLECTION_MS);
    if (!isHeldBack) this.#advance(nowMs);
    if (this.#hasNews) return;
    this.#hasNews = true;
    this.#schedule();
  }

  collectSoon(collector: () => void): void {
    this.noteNews();
    if (this.#collectors.push(collector) === 1) this.#schedule();
  }

  /** Runs every collector, and moves to the present. */
  collect(): void {
    this.#run(this.#collectors.length);
    this.#advance();
  }

  /** Lets clients be served in between. Under load thousands come meanwhile, so those wait for the next time. */
  async collectInSlices(): Promise<void> {
    let left = this.#collectors.length;
    for (; left > COLLECTORS_PER_TURN; left -= COLLECTORS_PER_TURN) {
      this.#run(COLLECTORS_PER_TURN);
      await setImmediate();
    }
    this.#run(left);
    this.#advance();
  }

  #run(count: number): void {
    this.#isCollecting = true;
    try {
      for (const collector of this.#collectors.splice(0, count)) collector();
    } finally {
      this.#isCollecting = false;
    }
  }

  #advance(nowMs = this.#clock.now()): void {
    const minuteEndMs = this.#next(MINUTE_MS);
    if (nowMs >= minuteEndMs && this.#hasNews) {
      this.#hasNews = false;
      this.#listener.onMinuteEnd(minuteEndMs);
    }
    this.timeMs = Math.max(this.timeMs, nowMs);
  }

  #schedule(): void {
    if (!this.#isRunning || !(this.#hasNews || this.#listener.wantsHeartbeat())) return;
    const whenCollectedMs = this.#hasNews ? MINUTE_MS : HEARTBEAT_MS;
    const wakeAtMs = this.#next(this.#collectors.length > 0 ? COLLECTION_MS : whenCollectedMs);
    if (wakeAtMs >= this.#wakeAtMs) return;
    this.#timer?.cancel();
    this.#wakeAtMs = wakeAtMs;
    this.#timer = this.#clock.at(wakeAtMs, async () => {
      await this.collectInSlices();
      this.#wakeAtMs = Number.POSITIVE_INFINITY;
      if (wakeAtMs % HEARTBEAT_MS === 0) this.#listener.onHeartbeat();
      this.#schedule();
    });
  }

  #next(stepMs: number): number {
    return this.timeMs - (this.timeMs % stepMs) + stepMs;
  }
}
