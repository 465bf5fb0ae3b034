import type { BuswayError } from "../../errors/busway-error.ts";
import { unitErrors } from "../../errors/units.ts";
import type { NamespaceMetrics } from "../../metrics/namespace-metrics.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import type { Quotas } from "../../resources/quotas/quotas.ts";
import type { Clock } from "../../time/clock.ts";
import { CpuBudget } from "./cpu-budget.ts";
import type { CpuMeter } from "./cpu-meter.ts";
import { Credits } from "./credits.ts";
import { type CountedBroker, MemoryBudget, type MemoryHolder } from "./memory-budget.ts";
import { CpuOverload, PATIENCE_MS } from "./overload.ts";
import type { UnitSettings } from "./unit-settings.ts";
import { UsageWatch } from "./usage-watch.ts";

export interface BudgetServices {
  readonly meter: CpuMeter;
  readonly unitSettings: UnitSettings;
  readonly realClock: Clock;
}

/** The percentages are undefined for a namespace without messaging units. */
export interface Usage {
  readonly cpuPercent: number | undefined;
  readonly memoryPercent: number | undefined;
  readonly memoryBytes: number;
}

export interface BudgetOwner {
  readonly description: NamespaceDescription;
  /** Undefined while the namespace is being loaded. */
  readonly runningBroker: CountedBroker | undefined;
  readonly quotas: Quotas;
  readonly metrics: NamespaceMetrics;
}

/** What one namespace may use, what it does use, and what is refused for that. */
export class Budget {
  readonly cpu: CpuBudget;
  readonly memory: MemoryBudget;
  readonly credits: Credits;
  readonly #owner: BudgetOwner;
  readonly #meter: CpuMeter;
  readonly #isEnforced: boolean;
  readonly #watch: UsageWatch;
  #overload = new CpuOverload();

  constructor({ meter, unitSettings: settings, realClock }: BudgetServices, owner: BudgetOwner) {
    this.#owner = owner;
    this.#meter = meter;
    this.#isEnforced = settings.isEnforced;
    this.cpu = new CpuBudget({ meter, settings, realClock, onWork: () => this.#watch.noteWork() });
    this.#watch = new UsageWatch({ meter, cpu: this.cpu, realClock, onSample: () => this.#sample() });
    this.memory = new MemoryBudget(settings.unitBytes, () => owner.runningBroker);
    this.credits = new Credits(realClock, settings.isEnforced, (spent) =>
      owner.quotas.note("credits", spent),
    );
  }

  /** Senders then wait for the disk before they are read from again. */
  get isShortOfMemory(): boolean {
    return this.#isEnforced && this.memory.overBudgetSinceMs !== undefined;
  }

  /** Takes up the namespace's description as it is now. */
  refit(): void {
    const { description, quotas } = this.#owner;
    this.credits.limit = quotas.limits.credits;
    this.credits.wakeAll();
    if (description.units !== this.memory.units) {
      this.cpu.setUnits(description.units);
      this.#overload = new CpuOverload();
    }
    this.memory.units = description.units;
    this.#report();
  }

  addConnection(connection: MemoryHolder): void {
    this.memory.holders.add(connection);
    this.cpu.setConnected(true);
  }

  removeConnection(connection: MemoryHolder): void {
    this.memory.holders.delete(connection);
    this.cpu.setConnected(this.memory.holders.size > 0);
  }

  usage(): Usage {
    const { units, usedBytes, budgetBytes } = this.memory;
    return {
      cpuPercent: units && this.#watch.cpuPercent,
      memoryPercent: units && Math.min(100, (usedBytes / budgetBytes) * 100),
      memoryBytes: usedBytes,
    };
  }

  /** Call it before the send has any effect. Each message is charged for each of the topic's filters. */
  admitSend(messageCount: number, filterCount: number, canBeRefused = true): void {
    if (canBeRefused) this.#refuseIfExhausted();
    if (this.credits.areCounted) this.charge(messageCount * (1 + filterCount));
  }

  charge(cost: number): void {
    this.requireCredits(cost);
    this.credits.spend(cost);
  }

  /** For a request whose cost is known only once it has been served. */
  requireCredits(cost = 1): void {
    if (this.credits.canAfford(cost)) return;
    const { description, quotas } = this.#owner;
    throw quotas.refusal("credits", this.credits.spent, unitErrors.creditsSpent(description.name));
  }

  close(): void {
    this.#watch.close();
    this.cpu.close();
    this.credits.forgetWaiting();
  }

  #sample(): void {
    const hasHeldSenders = this.cpu.pacer.takeHasHeldSenders();
    this.#overload.note(hasHeldSenders, this.#watch.cpuPercent, this.#meter.nowMs());
    this.#report();
  }

  #report(): void {
    this.memory.recount(this.#meter.nowMs());
    const { cpuPercent, memoryPercent } = this.usage();
    this.#owner.metrics.set("NamespaceCpuUsage", cpuPercent);
    this.#owner.metrics.set("NamespaceMemoryUsage", memoryPercent);
  }

  #refuseIfExhausted(): void {
    if (this.#overload.isRefusing) throw this.#overBudget("CPU");
    const sinceMs = this.memory.overBudgetSinceMs;
    if (sinceMs === undefined || !this.#isEnforced) return;
    if (this.#meter.nowMs() - sinceMs >= PATIENCE_MS) throw this.#overBudget("memory");
  }

  #overBudget(what: "CPU" | "memory"): BuswayError {
    const { name, units = 0 } = this.#owner.description;
    const nextUnits = MESSAGING_UNITS.find((size) => size > units);
    return unitErrors.overBudget(name, what, units, nextUnits);
  }
}
