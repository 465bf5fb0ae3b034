/** One namespace's autoscale. The engine, with its time zones, is loaded only if there is work for it. */

import type { Keyspace } from "../store/store.ts";
import type {
  AutoscaleContext,
  DeliveryReport,
  Explanation,
  HistoryEntry,
  HistoryQuery,
  NewSetting,
  SavedSetting,
} from "./contract.ts";
import type { ForecastView } from "./forecast/view.ts";
import type { Autoscaler } from "./live/autoscaler.ts";
import { Records } from "./live/records.ts";

/** A change is durable when it resolves. */
export class Autoscale {
  readonly #context: AutoscaleContext;
  #records: Records | undefined;
  #loading: Promise<Autoscaler> | undefined;
  #loaded: Autoscaler | undefined;

  constructor(context: AutoscaleContext) {
    this.#context = context;
  }

  get saved(): SavedSetting | undefined {
    return this.#loaded?.saved;
  }

  async open(keyspace: Keyspace): Promise<void> {
    const { log, namespace } = this.#context;
    this.#records = new Records(keyspace, (err) =>
      log.warn(
        { namespace: namespace().name, err },
        "A record of autoscale's is unreadable, and is skipped.",
      ),
    );
    if (await this.#records.hasWork()) await this.#engine();
  }

  /** Call it once every namespace is served, since rules may read any of them. */
  async start(): Promise<void> {
    await this.#loaded?.start();
  }

  /** Replaces the namespace's one setting, and evaluates it before it resolves. Returns warnings. */
  async put(setting: NewSetting): Promise<string[]> {
    return (await this.#engine()).put(setting);
  }

  async setEnabled(enabled: boolean): Promise<void> {
    await (await this.#engine()).setEnabled(enabled);
  }

  /** Makes a user's change of units. If it succeeds, the setting is disabled and kept. */
  scaleManually<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.#loaded ? this.#loaded.scaleManually(change) : change();
  }

  /** The units and the history stay. */
  async delete(): Promise<void> {
    await (await this.#engine()).delete();
  }

  /** Newest first. */
  async history(query: HistoryQuery = {}): Promise<HistoryEntry[]> {
    return (await this.#engine()).history(query);
  }

  async explain(atMs?: number): Promise<Explanation> {
    return (await this.#engine()).explain(atMs);
  }

  /** Whatever the setting says, and without one. */
  async forecast(): Promise<ForecastView> {
    return (await this.#engine()).forecast();
  }

  /** Tries each webhook and the mail once. */
  async testNotifications(): Promise<DeliveryReport[]> {
    return (await this.#engine()).testNotifications();
  }

  async close(): Promise<void> {
    await this.#loading?.then(
      (engine) => engine.close(),
      () => {},
    );
  }

  #engine(): Promise<Autoscaler> {
    this.#loading ??= this.#load().catch((error) => {
      this.#loading = undefined;
      throw error;
    });
    return this.#loading;
  }

  async #load(): Promise<Autoscaler> {
    const { Autoscaler } = await import("./live/autoscaler.ts");
    this.#loaded = await Autoscaler.open(this.#context, this.#records as Records);
    return this.#loaded;
  }
}
