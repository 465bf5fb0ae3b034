/** Back-pressure that has lasted this long turns into server-busy. */
export const PATIENCE_MS = 10_000;
/** Refusals come in spells, since the budget would go unused if they went on for good. */
const SPELL_MS = 2000;
/** Senders that wait at a lower usage are only being smoothed. */
const OVERLOADED_PERCENT = 75;
/** A shorter let-up does not end an overload. */
const RELIEF_MS = 1500;

/** Decides, from one sample to the next, when a namespace has been over its CPU budget for too long. */
export class CpuOverload {
  isRefusing = false;
  #sinceMs = 0;
  #lastAtMs = Number.NEGATIVE_INFINITY;

  note(hasHeldSenders: boolean, cpuPercent: number, nowMs: number): void {
    this.isRefusing = false;
    if (!hasHeldSenders || cpuPercent < OVERLOADED_PERCENT) return;
    if (nowMs - this.#lastAtMs > RELIEF_MS) this.#sinceMs = nowMs;
    this.#lastAtMs = nowMs;
    this.isRefusing = (nowMs - this.#sinceMs) % (PATIENCE_MS + SPELL_MS) >= PATIENCE_MS;
  }
}
