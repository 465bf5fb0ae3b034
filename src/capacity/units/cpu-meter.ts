import { MIB } from "../../bytes.ts";
import type { Gauges } from "./gauges.ts";
import { availableCores, nextCoresPerUnit } from "./sharing.ts";

const WINDOW_MS = 100;
/** Beyond this many times what the doors saw, the time is the host's own, or that of a program that embeds it. */
const CPU_PER_WEIGHT_MAX = 4;
/** Some systems count CPU time in ticks, so this much may show a window late or early. */
const TICK_MS = 20;
const FIRST_LOAD_BYTES = 16 * MIB;
/** Its `then` costs a fraction of `queueMicrotask`. */
const RESOLVED = Promise.resolve();

/** A namespace as the meter sees it. */
export interface CpuAccount {
  readonly units: number;
  readonly isClosed: boolean;
  /** Whether it had to wait since this was last asked. */
  takeWasHeld(): boolean;
  /** An estimate as the work is done, and then the correction, which may be negative. */
  spend(cpuMs: number, nowMs: number): void;
  record(cpuMs: number, availableCores: number): void;
  /** Infinity while the host is not overloaded. */
  setShare(cores: number): void;
}

/**
 * Divides the process's CPU time among namespaces. Work enters a namespace through a few doors: a read, a timer,
 * a finished commit. The time spent behind them misses other threads and the system's part, so it is only
 * a weight, by which the CPU time of each window is apportioned. The meter sets no timer.
 */
export class CpuMeter {
  /** How many namespaces have a connection open. */
  connectedCount = 0;
  readonly #gauges: Gauges;
  /** Of the accounts that worked in this window. */
  readonly #weightsMs = new Map<CpuAccount, number>();
  readonly #sharing = new Set<CpuAccount>();
  #current: CpuAccount | undefined;
  #enteredAtMs = 0;
  #windowStart: Reading;
  #cpuPerWeight = 1;
  #unclaimedMs = 0;
  #wasCrowded = false;
  #committedBytes = 0;
  #onFirstLoad: (() => void) | undefined;
  #coresPerUnit = Number.POSITIVE_INFINITY;
  // A tick that a microtask asks for runs when all the promises of the turn have.
  readonly #leaveAfterTurn = () => process.nextTick(this.#leave);
  readonly #leave = () => {
    this.checkpoint();
    this.#current = undefined;
  };

  constructor(gauges: Gauges, onFirstLoad?: () => void) {
    this.#onFirstLoad = onFirstLoad;
    this.#gauges = gauges;
    this.#windowStart = read(gauges);
  }

  /** The end of the last window. What was done since has only been estimated. */
  get measuredUntilMs(): number {
    return this.#windowStart.elapsedMs;
  }

  /** Several namespaces have worked in this window or the last. */
  get isCrowded(): boolean {
    return this.#wasCrowded || this.#weightsMs.size > 1;
  }

  nowMs(): number {
    return this.#gauges.elapsedMs();
  }

  /** The rest of this turn is the account's, unless another enters. */
  enter(account: CpuAccount): void {
    if (account === this.#current) return;
    if (!this.#current) void RESOLVED.then(this.#leaveAfterTurn);
    this.checkpoint();
    this.#current = account;
  }

  /** For work that is done outside the doors, such as on the disk's thread. */
  addWeight(account: CpuAccount, weightMs: number, nowMs = this.nowMs()): void {
    if (account.isClosed) return;
    this.#weightsMs.set(account, (this.#weightsMs.get(account) ?? 0) + weightMs);
    account.spend(weightMs * this.#cpuPerWeight, nowMs);
  }

  /** For one that has closed. An overload may last, and would keep every deleted namespace in memory. */
  forget(account: CpuAccount): void {
    this.#weightsMs.delete(account);
    this.#sharing.delete(account);
  }

  noteCommitted(bytes: number): void {
    this.#committedBytes += bytes;
    if (this.#committedBytes < FIRST_LOAD_BYTES) return;
    this.#onFirstLoad?.();
    this.#onFirstLoad = undefined;
  }

  /** Charges what has been done so far, and ends the window if it is due. */
  checkpoint(): void {
    const nowMs = this.nowMs();
    if (this.#current) this.addWeight(this.#current, nowMs - this.#enteredAtMs, nowMs);
    this.#enteredAtMs = nowMs;
    if (nowMs - this.#windowStart.elapsedMs >= WINDOW_MS) this.#endWindow();
  }

  #endWindow(): void {
    const start = this.#windowStart;
    const end = read(this.#gauges);
    this.#windowStart = end;
    const lengthMs = end.elapsedMs - start.elapsedMs;
    const cpuMs = end.cpuMs - start.cpuMs;
    const estimated = this.#cpuPerWeight;
    const cpuPerWeight = this.#apportion(cpuMs);

    const usedCores = cpuMs / lengthMs;
    const loopLoad = 1 - (end.idleMs - start.idleMs) / lengthMs;
    const host = { usedCores, load: Math.min(1, Math.max(loopLoad, usedCores / this.#gauges.coreCount)) };
    const uses = [...this.#weightsMs].map(([account, weightMs]) => ({
      account,
      weightMs,
      units: account.units,
      usedCores: (weightMs * cpuPerWeight) / lengthMs,
      wasHeld: account.takeWasHeld(),
    }));
    this.#wasCrowded = uses.length > 1;
    this.#weightsMs.clear();

    const available = availableCores(host, uses);
    for (const [at, { account, weightMs }] of uses.entries()) {
      account.spend(weightMs * (cpuPerWeight - estimated), end.elapsedMs);
      account.record(weightMs * cpuPerWeight, available[at] as number);
      this.#sharing.add(account);
    }
    this.#share(nextCoresPerUnit(this.#coresPerUnit, host, uses));
  }

  /** Returns the CPU time that each millisecond of weight stood for. */
  #apportion(cpuMs: number): number {
    let weightMs = 0;
    for (const each of this.#weightsMs.values()) weightMs += each;
    const offeredMs = cpuMs + this.#unclaimedMs;
    const claimedMs = Math.min(offeredMs, weightMs * CPU_PER_WEIGHT_MAX);
    this.#unclaimedMs = weightMs > 0 ? Math.min(offeredMs - claimedMs, TICK_MS) : 0;
    if (weightMs === 0) return 0;
    this.#cpuPerWeight += (claimedMs / weightMs - this.#cpuPerWeight) / 4;
    return claimedMs / weightMs;
  }

  #share(coresPerUnit: number): void {
    this.#coresPerUnit = coresPerUnit;
    for (const account of this.#sharing) account.setShare(coresPerUnit * account.units);
    if (coresPerUnit === Number.POSITIVE_INFINITY) this.#sharing.clear();
  }
}

type Reading = ReturnType<typeof read>;

function read(gauges: Gauges) {
  return { elapsedMs: gauges.elapsedMs(), cpuMs: gauges.cpuMs(), idleMs: gauges.idleMs() };
}
