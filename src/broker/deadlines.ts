import TinyQueue from "tinyqueue";
import type { Clock, Timer } from "../time/clock.ts";

/** Cancelled deadlines are left in the heap until they outnumber the rest by this many. */
const CANCELLED_SLACK = 1024;

interface Deadline {
  readonly timeMs: number;
  readonly order: number;
  task: (() => void) | undefined;
}

const earliestFirst = (left: Deadline, right: Deadline) =>
  left.timeMs - right.timeMs || left.order - right.order;

/** All of a namespace's deadlines, behind one timer of its clock. With none, it schedules nothing. */
export class Deadlines {
  readonly #clock: Clock;
  readonly #settled: () => Promise<void>;
  #heap = new TinyQueue<Deadline>([], earliestFirst);
  #nextOrder = 0;
  #liveCount = 0;
  #timer: Timer | undefined;
  #timerAtMs = Number.POSITIVE_INFINITY;
  #isStopped = false;

  /** `settled` resolves when what the tasks set off is visible, which a manual clock waits for. */
  constructor(clock: Clock, settled: () => Promise<void>) {
    this.#clock = clock;
    this.#settled = settled;
  }

  at(timeMs: number, task: () => void): Timer {
    const deadline: Deadline = { timeMs, order: this.#nextOrder++, task };
    this.#heap.push(deadline);
    this.#liveCount++;
    if (timeMs < this.#timerAtMs) this.#arm(timeMs);
    return { cancel: () => this.#cancel(deadline) };
  }

  stop(): void {
    this.#isStopped = true;
    this.#timer?.cancel();
  }

  #cancel(deadline: Deadline): void {
    if (!deadline.task) return;
    deadline.task = undefined;
    this.#liveCount--;
    if (this.#heap.length <= 2 * this.#liveCount + CANCELLED_SLACK) return;
    const live = this.#heap.data.filter(({ task }) => task !== undefined);
    this.#heap = new TinyQueue(live, earliestFirst);
  }

  #arm(timeMs: number): void {
    this.#timer?.cancel();
    this.#timerAtMs = timeMs;
    const isWanted = Number.isFinite(timeMs) && !this.#isStopped;
    this.#timer = isWanted ? this.#clock.at(timeMs, () => this.#runDue()) : undefined;
  }

  #runDue(): Promise<void> {
    const nowMs = this.#clock.now();
    const due: Deadline[] = [];
    for (
      let next = this.#heap.peek();
      next && (next.timeMs <= nowMs || !next.task);
      next = this.#heap.peek()
    ) {
      this.#heap.pop();
      due.push(next);
    }
    this.#arm(this.#heap.peek()?.timeMs ?? Number.POSITIVE_INFINITY);
    for (const deadline of due) {
      const { task } = deadline;
      this.#cancel(deadline);
      task?.();
    }
    return this.#settled();
  }
}

/** One deadline that can be brought forward. */
export class Alarm {
  readonly #deadlines: Deadlines;
  readonly #task: () => void;
  #timer: Timer | undefined;
  #atMs = Number.POSITIVE_INFINITY;

  constructor(deadlines: Deadlines, task: () => void) {
    this.#deadlines = deadlines;
    this.#task = task;
  }

  /** Rings at that time, unless it is set for earlier. */
  ringBy(timeMs: number): void {
    if (timeMs >= this.#atMs) return;
    this.cancel();
    this.#atMs = timeMs;
    this.#timer = this.#deadlines.at(timeMs, () => {
      this.cancel();
      this.#task();
    });
  }

  cancel(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
    this.#atMs = Number.POSITIVE_INFINITY;
  }
}
