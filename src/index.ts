/** Busway as a library, and its test kit. */

import { startHost } from "./host/host.ts";
import { type Busway, libraryOf } from "./host/library.ts";
import type { StartOptions } from "./host/options.ts";
/** @internal The command loads this when it is asked for. Here it is the default, so no test should wait for it. */
import "./store/memory-store.ts";

export type { NamespaceView } from "./api/host/namespace-view.ts";
export type * from "./api/kit/types.ts";
export { BuswayError, type ErrorKind } from "./errors/busway-error.ts";
export type { BuswayClock, NewNamespace, TestNamespace } from "./host/library.ts";
export type { Log } from "./log.ts";
export type {
  HybridConnectionInput,
  QueueInput,
  RuleInput,
  SubscriptionInput,
  TopicInput,
} from "./resources/inputs.ts";
export type { Busway, StartOptions };

/**
 * Starts a Busway in this process: in memory and on a free port, unless the options say otherwise.
 *
 * ```ts
 * const bus = await startBusway({ queues: [{ name: "orders" }] });
 * const client = new ServiceBusClient(bus.connectionString);
 * ```
 */
export async function startBusway(options: StartOptions = {}): Promise<Busway> {
  return libraryOf(await startHost(options, { isTracedByDefault: true }));
}
