/** Every quota, with Azure's figure for each tier. The broker, the command line and the docs all read this. */

import { GIB, KIB, MIB, TIB } from "../../bytes.ts";
import { DAY_MS, MINUTE_MS } from "../../time/units.ts";
import type { Tier } from "../descriptions.ts";

const UNLIMITED = Number.POSITIVE_INFINITY;

export type QuotaUnit = "count" | "bytes" | "ms";

export interface Quota {
  /** What is limited, and within what. */
  readonly title: string;
  /** The namespace's tag that sets it. */
  readonly tag: string;
  readonly unit: QuotaUnit;
  readonly defaults: Readonly<Record<Tier, number>>;
  /** Premium's figure is for each messaging unit. */
  readonly isPerUnit?: true;
  /** It bounds each request by itself, so nothing is held against it. */
  readonly isPerRequest?: true;
  /** What it may be set to: from zero to unlimited, where left out. */
  readonly min?: number;
  readonly max?: number;
  /** Why it limits nothing here. It cannot be set. */
  readonly inapplicable?: string;
}

type Extras = Pick<Quota, "isPerUnit" | "min" | "max" | "inapplicable">;
type Figures = number | readonly [belowPremium: number, premium: number] | Quota["defaults"];

function byTier(figures: Figures): Quota["defaults"] {
  if (typeof figures === "number") return byTier([figures, figures]);
  return "Basic" in figures ? figures : { Basic: figures[0], Standard: figures[0], Premium: figures[1] };
}

function rowOf(unit: QuotaUnit, common?: Pick<Quota, "isPerRequest">) {
  return (tagStem: string, title: string, figures: Figures, extras?: Extras): Quota => {
    return { title, tag: `busway.${tagStem}Quota`, unit, defaults: byTier(figures), ...common, ...extras };
  };
}

const count = rowOf("count");
const size = rowOf("bytes");
const countEach = rowOf("count", { isPerRequest: true });
const sizeEach = rowOf("bytes", { isPerRequest: true });
const time = rowOf("ms", { isPerRequest: true });

export const QUOTAS = {
  connections: count("connection", "AMQP connections to the namespace", 5000),
  links: count("link", "Links on one connection", 5000, { min: 4, max: 15_000 }),
  receivers: count("receiver", "Concurrent receivers of one queue or topic", 5000),
  credits: count("credit", "Credits a second", [1000, UNLIMITED], { min: 1 }),

  entities: count("entity", "Queues and topics", [10_000, 1000], { isPerUnit: true }),
  partitionedEntities: count("partitionedEntity", "Partitioned queues and topics", [100, UNLIMITED]),
  subscriptions: count("subscription", "Subscriptions of one topic", 2000),
  sqlFilters: count("sqlFilter", "SQL filters of one topic", 2000),
  correlationFilters: count("correlationFilter", "Correlation filters of one topic", 100_000),
  authorizationRules: count("authorizationRule", "Keys of the namespace, a queue or a topic", 12, {
    min: 1,
    max: 1000,
  }),
  networkRules: count("networkRule", "Virtual network and IP rules", 128, { max: 10_000 }),
  sessionStates: count("sessionState", "Session states of one entity", 1_000_000),

  namespaceSize: size("namespaceSize", "Size of the namespace", [400 * GIB, TIB], { isPerUnit: true }),
  entitySize: size("entitySize", "Size of one queue or topic", [5 * GIB, 80 * GIB], { max: 64 * TIB }),
  messageSize: sizeEach("messageSize", "Size of one message", [256 * KIB, 100 * MIB], {
    min: KIB,
    max: 100 * MIB,
  }),
  httpMessageSize: sizeEach("httpMessageSize", "Size of one message over HTTP", [256 * KIB, MIB], {
    min: KIB,
    max: 16 * MIB,
  }),
  batchSize: sizeEach("batchSize", "Size of one batch", [256 * KIB, MIB], { min: KIB, max: MIB }),
  propertySize: sizeEach("propertySize", "Size of one property", 32 * KIB, { min: 64, max: 256 * KIB }),
  propertiesSize: sizeEach("propertiesSize", "Size of a message's properties", 64 * KIB, {
    min: KIB,
    max: 256 * KIB,
  }),

  transactionMessages: countEach("transactionMessage", "Messages sent in one transaction", 100, {
    max: 10_000,
  }),
  peekMessages: countEach("peekMessage", "Messages in one peek", 250, { min: 1, max: 10_000 }),
  deleteMessages: countEach("deleteMessage", "Messages in one batch delete", [500, 4000], {
    min: 1,
    max: 10_000,
  }),

  pathLength: countEach("pathLength", "Characters in a queue's or topic's path", 260, { min: 1, max: 400 }),
  nameLength: countEach("nameLength", "Characters in a subscription's or rule's name", 50, {
    min: 1,
    max: 260,
  }),
  // With longer ids, a key of the store could exceed its limit.
  idLength: countEach("idLength", "Characters in a message id or session id", 128, { min: 1, max: 160 }),
  expressionLength: countEach("expressionLength", "Characters in a filter or action", 1024, {
    min: 3,
    max: 4096,
  }),
  actionExpressions: countEach("actionExpression", "Expressions in one action", 32, { max: 256 }),

  timeToLive: time(
    "timeToLive",
    "Time to live of a message",
    {
      Basic: 14 * DAY_MS,
      Standard: UNLIMITED,
      Premium: UNLIMITED,
    },
    { min: 1000 },
  ),
  idleLink: time("idleLink", "Time that a link may be idle", 10 * MINUTE_MS, { min: 1000 }),
  idleConnection: time("idleConnection", "Time that a connection may have no link", 5 * MINUTE_MS, {
    min: 1000,
  }),
  idleNewConnection: time("idleNewConnection", "Time until a connection's first link", MINUTE_MS, {
    min: 1000,
  }),

  namespaces: count("namespace", "Namespaces of the server", 1000, { min: 1 }),
  namespacePartitions: count("namespacePartition", "Partitions of the namespace", [1, 4], {
    inapplicable: "Busway does not partition a namespace",
  }),
} as const satisfies Record<string, Quota>;

export type QuotaName = keyof typeof QUOTAS;

export const QUOTA_NAMES = Object.keys(QUOTAS) as QuotaName[];

/** The quotas that bound a Relay namespace, each with its title there. */
export const RELAY_QUOTAS: Readonly<Partial<Record<QuotaName, string>>> = {
  connections: "Listeners and senders of the namespace",
  entities: "Hybrid connections",
  authorizationRules: "Keys of the namespace or a hybrid connection",
  networkRules: QUOTAS.networkRules.title,
  pathLength: "Characters in a hybrid connection's name",
  namespaces: QUOTAS.namespaces.title,
};

/** As people type and read it: `entity-size`. */
export function quotaLabel(name: QuotaName): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
