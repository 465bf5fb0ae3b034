export const REST_MS = 1;

/** Long enough to count a few hundred messages. */
const BASELINE_MS = 40;
const TRIAL_MS_MIN = 10;
const CYCLE_MS = 1000;
/** No rest causes a gap this long, so the load itself has stopped. */
const SILENCE_MS = 50;
/** Where commits are rarer there is little to gain, and a loss would be too small for a trial to see. */
const COMMITS_PER_MS_MIN = 1;
/** Even a steady load varies. */
const RATE_KEPT_MIN = 0.85;

type Phase = "measuring" | "resting" | "hurrying";

/**
 * A fast disk can sync thousands of times a second, and a moderate load then spends most of a core on small
 * commits. A rest after each nearly halves that, but slows clients that wait for every answer. So each second
 * begins by measuring the rate with no rests, and they are taken only while that rate is kept.
 */
export class CommitRests {
  #phase: Phase = "measuring";
  #phaseStartMs = 0;
  #lastCommitMs = 0;
  #commitCount = 0;
  #waiterCount = 0;
  #baselineWaitersPerMs = 0;

  get isResting(): boolean {
    return this.#phase === "resting";
  }

  noteCommit(nowMs: number, waiterCount: number): void {
    this.#commitCount++;
    this.#waiterCount += waiterCount;
    const elapsedMs = nowMs - this.#phaseStartMs;
    const isNewLoad = nowMs - this.#lastCommitMs >= SILENCE_MS;
    this.#lastCommitMs = nowMs;
    if (isNewLoad || elapsedMs < 0 || elapsedMs >= CYCLE_MS) {
      this.#begin("measuring", nowMs);
    } else if (this.#phase === "measuring" && elapsedMs >= BASELINE_MS) {
      this.#baselineWaitersPerMs = this.#waiterCount / elapsedMs;
      const isFrequent = this.#commitCount >= elapsedMs * COMMITS_PER_MS_MIN;
      this.#begin(isFrequent ? "resting" : "hurrying", nowMs);
    } else if (this.#phase === "resting" && elapsedMs >= TRIAL_MS_MIN) {
      const isSlower = this.#waiterCount < this.#baselineWaitersPerMs * elapsedMs * RATE_KEPT_MIN;
      if (isSlower) this.#phase = "hurrying";
    }
  }

  #begin(phase: Phase, nowMs: number): void {
    this.#phase = phase;
    this.#phaseStartMs = nowMs;
    this.#commitCount = 0;
    this.#waiterCount = 0;
  }
}
