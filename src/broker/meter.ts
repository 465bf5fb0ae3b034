/** Counts what happens to entities in plain fields, and hands the counts to the metrics every few seconds. */

import type { BuswayError } from "../errors/busway-error.ts";
import type { NamespaceMetrics } from "../metrics/namespace-metrics.ts";
import { countRefusal, countSuccesses } from "../metrics/requests.ts";
import { Tally } from "../metrics/series.ts";
import type { Context } from "./context.ts";
import type { Entity } from "./entity.ts";
import { infoOf } from "./entity-info.ts";

/** A message is one operation for each 64 KB begun. */
const OPERATION_BYTES = 64 * 1024;

const BACKLOG_METRICS = [
  "Messages",
  "ActiveMessages",
  "DeadletteredMessages",
  "ScheduledMessages",
  "Size",
] as const;
type Backlog = Record<(typeof BACKLOG_METRICS)[number], number>;

class Counts {
  incoming = 0;
  incomingBytes = 0;
  outgoing = 0;
  outgoingBytes = 0;
  completed = 0;
  abandoned = 0;
  operations = 0;
  requests = 0;
  latencies: Tally | undefined = undefined;
}

/** Of one entity. */
export class Meter {
  readonly #context: Context;
  readonly #entity: Entity;
  /** There only between a use and the next collection, so an idle entity costs nothing. */
  #counts: Counts | undefined = undefined;
  #isTimingSend = false;
  /** Once gone, it leaves its name alone, which another entity may have taken. */
  #life: "live" | "deleted" | "gone";

  constructor(context: Context, entity: Entity) {
    this.#context = context;
    this.#entity = entity;
    this.#life = entity.record.isDeleted ? "gone" : "live";
  }

  countIncoming(bytes: number): void {
    const counts = this.#counts ?? this.#begin();
    counts.incoming++;
    counts.incomingBytes += bytes;
    counts.operations += Math.ceil(bytes / OPERATION_BYTES);
  }

  /** As in Azure, Premium leaves these out. */
  countForwardedIn(bytes: number): void {
    if (this.#context.tier() !== "Premium") this.countIncoming(bytes);
  }

  countOutgoing(bytes: number): void {
    const counts = this.#counts ?? this.#begin();
    counts.outgoing++;
    counts.outgoingBytes += bytes;
    counts.operations += Math.ceil(bytes / OPERATION_BYTES);
  }

  countSettlement(kind: string): void {
    const counts = this.#counts ?? this.#begin();
    if (kind === "complete") counts.completed++;
    else if (kind === "abandon") counts.abandoned++;
    if (kind !== "release") counts.operations++;
  }

  /** A request has been answered, with this refusal if any. */
  countRequest(refusal?: BuswayError): void {
    const { metrics } = this.#context;
    const { closedBy, path } = this.#entity.topLevel;
    if (!refusal) (this.#counts ?? this.#begin()).requests++;
    else if (metrics) countRefusal(metrics, closedBy ? undefined : path, refusal);
  }

  /** Times one send at a time, and so reads the clock twice a commit at most. */
  timeSend(): void {
    if (!this.#isTimingSend) this.#timeCommit();
  }

  /** The entity is new, or what it holds has changed. */
  noteChange(): void {
    if (!this.#counts) this.#begin();
  }

  noteDeletion(): void {
    this.noteChange();
    this.#life = "deleted";
  }

  #timeCommit(): void {
    const { journal, realClock } = this.#context;
    const startMs = realClock.now();
    this.#isTimingSend = true;
    journal.change({
      committed: () => {
        const counts = this.#counts ?? this.#begin();
        counts.latencies ??= new Tally();
        counts.latencies.add(Math.max(realClock.now() - startMs, 0));
        this.#isTimingSend = false;
      },
    });
  }

  #begin(): Counts {
    const { metrics } = this.#context;
    const counts = new Counts();
    this.#counts = counts;
    metrics?.collectSoon(() => this.#collect(metrics, counts));
    this.#entity.topic?.meter.noteChange();
    return counts;
  }

  #collect(metrics: NamespaceMetrics, counts: Counts): void {
    const entity = this.#entity;
    const { topLevel } = entity;
    this.#counts = undefined;
    for (const { path } of new Set([entity, topLevel])) recordTraffic(metrics, path, counts);
    countSuccesses(metrics, topLevel.path, counts.requests);
    metrics.add("BilledOperations", counts.operations);
    metrics.sample("PendingCheckpointOperationCount", this.#context.journal.pendingWrites);

    // A stopped broker's counts may never have been stored, and the next one reports its own.
    if (this.#life === "live" && !entity.closedBy) recordBacklog(metrics, entity);
    if (this.#life !== "deleted") return;
    this.#life = "gone";
    forget(metrics, entity.path);
  }
}

/** At a start, when the metrics know only the entities that were not empty. */
export function resumeBacklogs(metrics: NamespaceMetrics, entities: readonly Entity[]): void {
  metrics.collect();
  const paths = new Set(entities.map(({ path }) => path));
  for (const name of BACKLOG_METRICS) metrics.resumeLevels(name, paths);
  for (const entity of entities) recordBacklog(metrics, entity);
}

function recordTraffic(metrics: NamespaceMetrics, EntityName: string, counts: Counts): void {
  const dimensions = { EntityName };
  const latency = counts.latencies?.summary ?? null;
  metrics.add("IncomingMessages", counts.incoming, dimensions);
  metrics.add("IncomingBytes", counts.incomingBytes, dimensions);
  metrics.add("OutgoingMessages", counts.outgoing, dimensions);
  metrics.add("OutgoingBytes", counts.outgoingBytes, dimensions);
  metrics.add("CompleteMessage", counts.completed, dimensions);
  metrics.add("AbandonMessage", counts.abandoned, dimensions);
  if (latency !== null) metrics.sample("ServerSendLatency", latency, dimensions);
}

function recordBacklog(metrics: NamespaceMetrics, entity: Entity): void {
  const backlog = backlogOf(entity);
  const dimensions = { EntityName: entity.path };
  for (const name of BACKLOG_METRICS) metrics.set(name, backlog[name], dimensions);
}

function forget(metrics: NamespaceMetrics, EntityName: string): void {
  for (const name of BACKLOG_METRICS) metrics.set(name, undefined, { EntityName });
  metrics.lifetime.forget(EntityName);
}

/** A topic's includes what its subscriptions hold. */
function backlogOf(entity: Entity): Backlog {
  const own = infoOf(entity);
  const subscriptions = [...(entity.fanout?.subscriptions.values() ?? [])].map(infoOf);
  const sum = (count: keyof typeof own.counts) =>
    subscriptions.reduce((total, { counts }) => total + counts[count], own.counts[count]);
  return {
    Messages: sum("total"),
    ActiveMessages: sum("active"),
    DeadletteredMessages: sum("deadLetter"),
    ScheduledMessages: sum("scheduled"),
    Size: own.sizeInBytes,
  };
}
