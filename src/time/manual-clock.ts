import type { Clock, Timer } from "./clock.ts";

interface Appointment {
  readonly timeMs: number;
  readonly task: () => void | Promise<void>;
}

/** A clock that moves only when told to. */
export class ManualClock implements Clock {
  #nowMs: number;
  readonly #appointments = new Set<Appointment>();
  #advancing: Promise<unknown> = Promise.resolve();

  constructor(startMs: number) {
    this.#nowMs = startMs;
  }

  now(): number {
    return this.#nowMs;
  }

  at(timeMs: number, task: Appointment["task"]): Timer {
    const appointment = { timeMs, task };
    this.#appointments.add(appointment);
    if (timeMs <= this.#nowMs) setImmediate(() => void this.advance(0));
    return { cancel: () => this.#appointments.delete(appointment) };
  }

  /** Runs what falls due, in order and each at its own time, and resolves when all of it has finished. */
  advance(durationMs: number): Promise<void> {
    if (!Number.isSafeInteger(durationMs) || durationMs < 0) {
      return Promise.reject(new RangeError(`A clock advances by whole milliseconds, not by ${durationMs}.`));
    }
    const advanced = this.#advancing.then(() => this.#runUntil(this.#nowMs + durationMs));
    this.#advancing = advanced.catch(() => {});
    return advanced;
  }

  async #runUntil(endMs: number): Promise<void> {
    for (let next = this.#firstDue(endMs); next; next = this.#firstDue(endMs)) {
      this.#appointments.delete(next);
      this.#nowMs = Math.max(this.#nowMs, next.timeMs);
      await next.task();
    }
    this.#nowMs = endMs;
  }

  #firstDue(endMs: number): Appointment | undefined {
    let first: Appointment | undefined;
    for (const appointment of this.#appointments) {
      if (appointment.timeMs <= endMs && (!first || appointment.timeMs < first.timeMs)) first = appointment;
    }
    return first;
  }
}
