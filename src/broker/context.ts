import type { NamespaceMetrics } from "../metrics/namespace-metrics.ts";
import type { Tier } from "../resources/descriptions.ts";
import type { Quotas } from "../resources/quotas/quotas.ts";
import type { Clock } from "../time/clock.ts";
import type { Background } from "./background.ts";
import type { Deadlines } from "./deadlines.ts";
import type { Randomness } from "./randomness.ts";
import type { Journal } from "./storage/journal.ts";
import type { Storage } from "./storage/storage.ts";
import type { Faults } from "./testing/faults.ts";
import type { History } from "./testing/history.ts";
import type { ShowLockEnd } from "./testing/lock-ends.ts";

/** What every part of one namespace's broker shares. */
export interface Context {
  /** Broker time, which may be manual. */
  readonly clock: Clock;
  /** For how long a client waits, since its own deadline runs on real time. */
  readonly realClock: Clock;
  readonly quotas: Quotas;
  readonly storage: Storage;
  readonly journal: Journal;
  readonly deadlines: Deadlines;
  readonly background: Background;
  readonly randomness: Randomness;
  readonly metrics: NamespaceMetrics | undefined;
  /** These two exist only where they were asked for at the start. */
  readonly faults: Faults | undefined;
  readonly history: History | undefined;
  /** Only with a manual clock. */
  readonly showLockEnd: ShowLockEnd | undefined;
  tier(): Tier;
}
