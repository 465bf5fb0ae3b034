import type { Clock } from "../../time/clock.ts";
import type { CpuAccount, CpuMeter } from "./cpu-meter.ts";
import { Pacer } from "./pacer.ts";
import type { UnitSettings } from "./unit-settings.ts";

/** What a request that goes on in promises is taken to cost, until its own door has measured it. */
const DEPOSIT_MS = 0.25;

export interface CpuBudgetOptions {
  readonly meter: CpuMeter;
  readonly settings: UnitSettings;
  readonly realClock: Clock;
  onWork(): void;
}

/** The CPU time that a namespace takes, against what its units allow. */
export class CpuBudget implements CpuAccount {
  readonly pacer: Pacer;
  /** A namespace without units has the weight of one on an overloaded host. */
  units = 1;
  budgetCores = Number.POSITIVE_INFINITY;
  /** How long what was available would have been in full use. Its rise over a time is the usage. */
  busyMs = 0;
  readonly #options: CpuBudgetOptions;
  isClosed = false;
  readonly #meter: CpuMeter;
  #isEnforced: boolean;
  #isConnected = false;

  constructor(options: CpuBudgetOptions) {
    const { meter, realClock, settings } = options;
    this.#options = options;
    this.#meter = meter;
    this.#isEnforced = settings.isEnforced;
    this.pacer = new Pacer({
      realClock,
      nowMs: () => meter.nowMs(),
      hasNeighbours: () => meter.isCrowded || meter.connectedCount > Number(this.#isConnected),
      run: (task) => this.#run(task),
    });
  }

  setUnits(units: number | undefined): void {
    this.units = units ?? 1;
    this.budgetCores = (units ?? Number.POSITIVE_INFINITY) * this.#options.settings.unitCores;
    // Messaging runs on one thread, so a whole core is all that there is to have.
    const isLimited = this.#isEnforced && this.budgetCores < 1;
    this.pacer.setBudget(isLimited ? this.budgetCores : Number.POSITIVE_INFINITY);
  }

  /** However quiet it is, a namespace with a connection makes the others take short turns. */
  setConnected(isConnected: boolean): void {
    this.#meter.connectedCount += Number(isConnected) - Number(this.#isConnected);
    this.#isConnected = isConnected;
  }

  enter(): void {
    this.#meter.enter(this);
    this.#options.onWork();
  }

  addWeight(weightMs: number): void {
    this.#meter.addWeight(this, weightMs);
  }

  noteCommitted(bytes: number): void {
    this.#meter.noteCommitted(bytes);
  }

  /** The deposit keeps one slice from letting the whole line go before any of it has been charged. */
  async turn(isSender: boolean): Promise<void> {
    await new Promise<void>((resolve) =>
      this.pacer.wait(isSender, () => {
        this.spend(DEPOSIT_MS, this.#meter.nowMs());
        resolve();
      }),
    );
    this.spend(-DEPOSIT_MS, this.#meter.nowMs());
    this.enter();
  }

  close(): void {
    this.isClosed = true;
    this.#meter.forget(this);
    this.#isEnforced = false;
    this.pacer.close();
  }

  takeWasHeld(): boolean {
    const { wasHeld } = this.pacer;
    this.pacer.wasHeld = false;
    return wasHeld;
  }

  spend(cpuMs: number, nowMs: number): void {
    this.pacer.spend(cpuMs, nowMs);
  }

  record(cpuMs: number, availableCores: number): void {
    if (cpuMs > 0) this.busyMs += cpuMs / Math.min(availableCores, this.budgetCores, this.pacer.cores);
  }

  setShare(cores: number): void {
    if (this.#isEnforced) this.pacer.setShare(cores);
  }

  #run(task: () => void): void {
    this.enter();
    task();
    this.#meter.checkpoint();
  }
}
