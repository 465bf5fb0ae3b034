/** Every metric: Azure Monitor's for Service Bus, Relay and autoscale, by their own names, and those that a bill needs. */

import type { NamespaceKind } from "../resources/descriptions.ts";

export const SERVICE_BUS = "Microsoft.ServiceBus/namespaces";
export const RELAY = "Microsoft.Relay/namespaces";
export const AUTOSCALE = "Microsoft.Insights/autoscalesettings";
export const BUSWAY = "Busway";

/** The `EntityName` of what concerns no one entity. */
export const NAMESPACE_ONLY = "-NamespaceOnlyMetric-";

export type Aggregation = "Total" | "Average" | "Minimum" | "Maximum" | "Count";

export type Dimension =
  | "EntityName"
  | "OperationResult"
  | "MessagingErrorSubCode"
  | "Replica"
  | "MetricTriggerSource"
  | "MetricTriggerRule"
  | "ScaleDirection";

export type Dimensions = Readonly<Partial<Record<Dimension, string>>>;

export interface Metric {
  readonly name: string;
  readonly namespace: string;
  readonly description: string;
  /** With nothing recorded, a counter reads zero, a level stays where it was, and a sample has a gap. */
  readonly kind: "counter" | "level" | "sample";
  readonly unit: "Count" | "Bytes" | "Percent" | "MilliSeconds" | "Seconds";
  /** Those that Azure offers, the primary one first. A query returns all five. */
  readonly aggregations: readonly Aggregation[];
  readonly dimensions: readonly Dimension[];
  /** A level that ends when the process does. */
  readonly isTransient?: true;
  /** Kept for longer, since bills are worked out from it. */
  readonly isBilled?: true;
}

const RANGE = ["Average", "Minimum", "Maximum"] as const;

const COUNTER = {
  namespace: SERVICE_BUS,
  kind: "counter",
  unit: "Count",
  aggregations: ["Total"],
  dimensions: ["EntityName"],
} as const;
const RESULTS = { ...COUNTER, dimensions: ["EntityName", "OperationResult"] } as const;
const BACKLOG = { ...COUNTER, kind: "level", aggregations: RANGE } as const;
const GAUGE = { ...COUNTER, kind: "level", dimensions: [], isTransient: true } as const;
const RESOURCE = {
  ...GAUGE,
  unit: "Percent",
  aggregations: ["Maximum", "Average", "Minimum", "Total"],
  dimensions: ["Replica"],
} as const;
const READING = { ...COUNTER, kind: "sample", aggregations: ["Average"] } as const;
const OBSERVATION = { ...READING, namespace: AUTOSCALE } as const;
const OF_RELAY = { namespace: RELAY, dimensions: ["EntityName"] } as const;
const RELAYED = { ...RESULTS, namespace: RELAY } as const;
const PLAN = { ...BACKLOG, namespace: BUSWAY, dimensions: [], isBilled: true } as const;

const DEFINITIONS = {
  NamespaceCpuUsage: { ...RESOURCE, description: "CPU time used, of what the messaging units give." },
  NamespaceMemoryUsage: { ...RESOURCE, description: "Memory used, of what the messaging units give." },
  IncomingMessages: { ...COUNTER, description: "Messages sent to a queue or topic." },
  OutgoingMessages: { ...COUNTER, description: "Messages delivered to receivers." },
  IncomingBytes: { ...COUNTER, unit: "Bytes", description: "Bytes of the messages sent." },
  OutgoingBytes: { ...COUNTER, unit: "Bytes", description: "Bytes of the messages delivered." },
  CompleteMessage: { ...COUNTER, description: "Messages completed." },
  AbandonMessage: { ...COUNTER, description: "Messages abandoned." },
  Messages: { ...BACKLOG, description: "Messages held, in every state." },
  ActiveMessages: { ...BACKLOG, description: "Messages that are available, locked or deferred." },
  DeadletteredMessages: { ...BACKLOG, description: "Messages in the dead-letter queue." },
  ScheduledMessages: { ...BACKLOG, description: "Messages that wait for their time." },
  Size: { ...BACKLOG, unit: "Bytes", description: "Bytes held." },
  IncomingRequests: { ...COUNTER, description: "Requests, whatever their result." },
  SuccessfulRequests: { ...RESULTS, description: "Requests that succeeded." },
  UserErrors: { ...RESULTS, description: "Requests refused for the client's fault." },
  ServerErrors: { ...RESULTS, description: "Requests that failed for the server's fault." },
  ThrottledRequests: {
    ...COUNTER,
    dimensions: ["EntityName", "OperationResult", "MessagingErrorSubCode"],
    description: "Requests refused for want of capacity.",
  },
  ServerSendLatency: {
    ...READING,
    unit: "MilliSeconds",
    description: "How long a send waits until it is durable.",
  },
  ActiveConnections: { ...GAUGE, isBilled: true, description: "Open connections." },
  ConnectionsOpened: { ...COUNTER, aggregations: ["Average"], description: "Connections opened." },
  ConnectionsClosed: { ...COUNTER, aggregations: ["Average"], description: "Connections closed." },
  PendingCheckpointOperationCount: {
    ...COUNTER,
    kind: "sample",
    dimensions: [],
    description: "Records that wait to be committed.",
  },
  ReplicationLagCount: { ...READING, aggregations: RANGE, description: "Empty: there is no geo-replica." },
  ReplicationLagDuration: {
    ...READING,
    unit: "Seconds",
    aggregations: RANGE,
    description: "Empty: there is no geo-replica.",
  },

  ActiveListeners: { ...GAUGE, ...OF_RELAY, description: "Listeners on a hybrid connection." },
  BytesTransferred: {
    ...COUNTER,
    ...OF_RELAY,
    unit: "Bytes",
    description: "Bytes of the relayed messages and bodies.",
  },
  "ListenerConnections-TotalRequests": { ...COUNTER, ...OF_RELAY, description: "Attempts by listeners." },
  "ListenerConnections-Success": { ...RELAYED, description: "Listeners that were served." },
  "ListenerConnections-ClientError": { ...RELAYED, description: "Listeners refused for a client's fault." },
  "ListenerConnections-ServerError": { ...RELAYED, description: "Listeners failed by the server." },
  ListenerDisconnects: { ...COUNTER, ...OF_RELAY, description: "Listeners that have left." },
  "SenderConnections-TotalRequests": { ...COUNTER, ...OF_RELAY, description: "Attempts by senders." },
  "SenderConnections-Success": { ...RELAYED, description: "Senders that were served." },
  "SenderConnections-ClientError": { ...RELAYED, description: "Senders refused for a client's fault." },
  "SenderConnections-ServerError": { ...RELAYED, description: "Senders failed by the server." },
  SenderDisconnects: { ...COUNTER, ...OF_RELAY, description: "Senders that have left." },

  ObservedMetricValue: {
    ...OBSERVATION,
    dimensions: ["MetricTriggerSource"],
    description: "The value that an autoscale rule saw.",
  },
  MetricThreshold: {
    ...OBSERVATION,
    dimensions: ["MetricTriggerRule"],
    description: "An autoscale rule's threshold.",
  },
  ObservedCapacity: { ...OBSERVATION, dimensions: [], description: "The units that autoscale saw." },
  ScaleActionsInitiated: {
    ...COUNTER,
    namespace: AUTOSCALE,
    dimensions: ["ScaleDirection"],
    description: "Changes of units that autoscale began.",
  },

  MessagingUnits: { ...PLAN, description: "Messaging units; 0 below Premium." },
  Tier: { ...PLAN, description: "1 for Basic, 2 for Standard and 3 for Premium." },
  ConnectionPack: { ...PLAN, description: "The pack's size; 0 for pay as you go, and empty without a pack." },
  BilledOperations: {
    ...COUNTER,
    namespace: BUSWAY,
    dimensions: [],
    isBilled: true,
    description: "Operations, as Basic and Standard charge for them.",
  },
} as const satisfies Record<string, Omit<Metric, "name">>;

type Definitions = typeof DEFINITIONS;
export type MetricName = keyof Definitions;
export type NameOfKind<Kind> = {
  [Name in MetricName]: Definitions[Name]["kind"] extends Kind ? Name : never;
}[MetricName];

export const METRICS = Object.fromEntries(
  Object.entries(DEFINITIONS).map(([name, definition]): [string, Metric] => [name, { name, ...definition }]),
) as Readonly<Record<MetricName, Metric>>;

const OF_BOTH_KINDS = [
  METRICS.ActiveConnections,
  METRICS.ConnectionsOpened,
  METRICS.ConnectionsClosed,
  METRICS.ConnectionPack,
];

/** Those that a namespace of this kind records. */
export function metricsOf(kind: NamespaceKind = "ServiceBus"): Metric[] {
  return Object.values(METRICS).filter(
    (metric) => OF_BOTH_KINDS.includes(metric) || (metric.namespace === RELAY) === (kind === "Relay"),
  );
}

/** Deprecated names, which older autoscale settings still use. */
const ALIASES = { CPUXNS: METRICS.NamespaceCpuUsage, WSXNS: METRICS.NamespaceMemoryUsage };

const BY_NAME = new Map(
  Object.entries({ ...METRICS, ...ALIASES }).map(([name, metric]) => [name.toLowerCase(), metric]),
);

export function findMetric(name: string): Metric | undefined {
  return BY_NAME.get(name.toLowerCase());
}

export function isByEntity(metric: Metric): boolean {
  return metric.dimensions[0] === "EntityName";
}
