/** Keeps one namespace's broker running: after a failed commit it loads a new one from the store. */

import { setImmediate } from "node:timers/promises";
import { Broker, type TestingSettings } from "../broker/broker.ts";
import type { Budget } from "../capacity/units/budget.ts";
import { meteredClock, meteredKeyspace } from "../capacity/units/doors.ts";
import { hostErrors } from "../errors/host.ts";
import type { Log } from "../log.ts";
import type { NamespaceMetrics } from "../metrics/namespace-metrics.ts";
import type { NamespaceDescription } from "../resources/descriptions.ts";
import type { Quotas } from "../resources/quotas/quotas.ts";
import type { Store } from "../store/store.ts";
import type { Clock, Timer } from "../time/clock.ts";

export interface BrokerServices {
  readonly store: Store;
  readonly clock: Clock;
  readonly realClock: Clock;
  readonly testing: TestingSettings;
  readonly log: Log;
}

interface NamespaceBrokerServices extends BrokerServices {
  readonly budget: Budget;
  readonly metrics: NamespaceMetrics;
  readonly quotas: Quotas;
  onKeysChanged(): void;
}

const FIRST_DELAY_MS = 50;
/** Short, because on a full disk the receivers that would free it wait this long. */
const DELAY_MS_MAX = 5_000;
/** A broker that has run for this long ends the run of failures. */
const STEADY_MS = 10_000;

export class BrokerKeeper {
  readonly #services: NamespaceBrokerServices;
  readonly #keyspaceId: number;
  readonly #namespace: () => NamespaceDescription;
  #broker: Broker | undefined;
  #openedAtMs = 0;
  #delayMs = FIRST_DELAY_MS;
  #retry: Timer | undefined;
  #work: Promise<void> = Promise.resolve();
  #isClosed = false;

  constructor(services: NamespaceBrokerServices, keyspaceId: number, namespace: () => NamespaceDescription) {
    this.#services = services;
    this.#keyspaceId = keyspaceId;
    this.#namespace = namespace;
  }

  get isServing(): boolean {
    return this.#broker !== undefined;
  }

  get broker(): Broker {
    if (!this.#broker) throw hostErrors.namespaceUnavailable(this.#namespace().name);
    return this.#broker;
  }

  async open(): Promise<void> {
    const { store, clock, realClock, log, metrics, quotas, onKeysChanged } = this.#services;
    const { cpu, memory } = this.#services.budget;
    this.#broker = await Broker.open({
      keyspace: meteredKeyspace(await store.open(this.#keyspaceId), cpu),
      clock: meteredClock(clock, cpu),
      realClock,
      budgets: memory,
      testing: this.#services.testing,
      namespace: this.#namespace,
      log,
      metrics,
      quotas,
      onKeysChanged,
      onFailure: (error) => this.#replace(error),
    });
    this.#openedAtMs = realClock.now();
    this.#services.budget.refit();
  }

  /** Resolves when all that has been asked so far has been answered. Nothing later is stored. */
  async finishCommits(): Promise<void> {
    await this.#broker?.finishCommits();
    await setImmediate();
  }

  /** From here on, a failed broker is not replaced. */
  stopReloading(): void {
    this.#isClosed = true;
    this.#retry?.cancel();
  }

  /** Commits what is pending. */
  async close(): Promise<void> {
    this.stopReloading();
    await this.#work;
    await this.#retire();
  }

  #replace(error: unknown): void {
    if (this.#services.realClock.now() - this.#openedAtMs >= STEADY_MS) this.#delayMs = FIRST_DELAY_MS;
    this.#work = this.#retire().then(async () => {
      // A start that this failure ends closes us within the turn, and reports it in its own words.
      await setImmediate();
      this.#openLater(error, "A commit failed.");
    });
  }

  #openLater(error: unknown, cause: string): void {
    if (this.#isClosed) return;
    const { realClock, log } = this.#services;
    const fields = { namespace: this.#namespace().name, err: error, retryInMs: this.#delayMs };
    log.error(fields, `${cause} The namespace answers server-busy until it has been loaded again.`);
    this.#retry = realClock.at(realClock.now() + this.#delayMs, () => {
      this.#work = this.#reopen();
      return this.#work;
    });
    this.#delayMs = Math.min(this.#delayMs * 2, DELAY_MS_MAX);
  }

  async #reopen(): Promise<void> {
    try {
      await this.open();
      this.#services.log.info({ namespace: this.#namespace().name }, "The namespace is served again.");
    } catch (error) {
      this.#openLater(error, "The namespace could not be loaded.");
    }
  }

  async #retire(): Promise<void> {
    const broker = this.#broker;
    this.#broker = undefined;
    try {
      await broker?.close();
    } catch (error) {
      // Whoever waited for that commit has been refused, so nothing that was accepted is lost.
      this.#services.log.error({ namespace: this.#namespace().name, err: error }, "The last commit failed.");
    }
  }
}
