/** The faults that tests have asked of one namespace. Each protocol carries out those that it takes from here. */

import type { BuswayError } from "../../errors/busway-error.ts";
import { testingErrors } from "../../errors/testing.ts";
import { pathKey } from "../../resources/paths.ts";
import type { Clock } from "../../time/clock.ts";
import type { FaultKind, FaultOperation } from "./terms.ts";

const FAULTS_MAX = 1000;

/** The kinds that a protocol carries out. The broker does the others, for all protocols alike. */
const PROTOCOL_FAULTS: readonly FaultKind[] = [
  "serverBusy",
  "quotaExceeded",
  "dropConnection",
  "delay",
  "lostAcknowledgement",
];

export interface FaultRule {
  readonly kind: FaultKind;
  /** Undefined for every entity. A topic stands for its subscriptions too. */
  readonly entity: string | undefined;
  readonly operations: readonly FaultOperation[];
  /** These two may be Infinity. The time is the broker's. */
  readonly count: number;
  readonly untilMs: number;
  readonly delayMs: number;
}

export interface Fault extends FaultRule {
  readonly id: number;
  hits: number;
}

export class Faults {
  /** What waited its turn across a reset must not go ahead. */
  resetCount = 0;
  readonly #clock: Clock;
  readonly #realClock: Clock;
  readonly #faults = new Set<Fault>();
  /** How to end each hold early. */
  readonly #holds = new Set<() => void>();
  #nextId = 1;
  #isClosed = false;

  constructor(clock: Clock, realClock: Clock) {
    this.#clock = clock;
    this.#realClock = realClock;
  }

  add(rule: FaultRule): Fault {
    // Those that are spent stay to be looked at, until their room is needed.
    const spent = this.#faults.size < FAULTS_MAX ? undefined : this.list().find((one) => !this.isActive(one));
    if (spent) this.remove(spent);
    if (this.#faults.size >= FAULTS_MAX) throw testingErrors.tooManyFaults(FAULTS_MAX);
    const fault = { ...rule, id: this.#nextId++, hits: 0 };
    this.#faults.add(fault);
    return fault;
  }

  list(): Fault[] {
    return [...this.#faults];
  }

  remove(fault: Fault): void {
    this.#faults.delete(fault);
  }

  isActive(fault: Fault): boolean {
    return this.#faults.has(fault) && fault.hits < fault.count && this.#clock.now() < fault.untilMs;
  }

  /** The oldest fault of these kinds that strikes this operation, which counts as a hit. */
  take(operation: FaultOperation, path: string, kinds = PROTOCOL_FAULTS): Fault | undefined {
    for (const fault of this.#faults) {
      const isMeant = kinds.includes(fault.kind) && fault.operations.includes(operation);
      if (!isMeant || !this.isActive(fault) || !covers(fault.entity, path)) continue;
      fault.hits++;
      return fault;
    }
    return undefined;
  }

  /** Waits in real time, as the client does. False if the signal, a reset or the stop came first. */
  hold(durationMs: number, signal?: AbortSignal): Promise<boolean> {
    if (this.#isClosed || signal?.aborted) return Promise.resolve(false);
    return new Promise((resolve) => {
      const end = (hasElapsed: boolean) => {
        timer.cancel();
        this.#holds.delete(cutShort);
        signal?.removeEventListener("abort", cutShort);
        resolve(hasElapsed);
      };
      const cutShort = () => end(false);
      const timer = this.#realClock.at(this.#realClock.now() + durationMs, () => end(true));
      this.#holds.add(cutShort);
      signal?.addEventListener("abort", cutShort);
    });
  }

  /** Removes every fault, and refuses what they are holding, so that it cannot reach the next test. */
  reset(): void {
    this.resetCount++;
    this.#faults.clear();
    for (const cutShort of this.#holds) cutShort();
  }

  close(): void {
    this.#isClosed = true;
    this.reset();
  }
}

/** What the client is told, for the kinds that refuse. */
export function refusalOf({ kind }: Fault): BuswayError | undefined {
  if (kind === "serverBusy") return testingErrors.serverBusy();
  return kind === "quotaExceeded" ? testingErrors.quotaExceeded() : undefined;
}

/** Whether the path is the entity's own, or that of one of its subscriptions or rules. */
export function covers(entity: string | undefined, path: string): boolean {
  if (entity === undefined) return true;
  const [key, entityKey] = [pathKey(path), pathKey(entity)];
  const below = entityKey.includes("/subscriptions/") ? "rules" : "subscriptions";
  return key === entityKey || `${key}/`.startsWith(`${entityKey}/${below}/`);
}
