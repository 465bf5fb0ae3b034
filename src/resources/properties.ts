/** The settable properties of each kind of entity, for interfaces that list them as flags, elements or fields. */

import type {
  EntityDescription,
  EntityStatus,
  QueueDescription,
  SubscriptionDescription,
} from "./descriptions.ts";

export type EntityKind = EntityDescription["kind"];

export const ENTITY_KINDS: readonly EntityKind[] = ["queue", "topic", "subscription"];
export type PropertyName = Exclude<
  keyof (QueueDescription & Omit<SubscriptionDescription, "kind">),
  Identity
>;
type Identity = "kind" | "name" | "topicName";

export interface EntityProperty {
  readonly name: PropertyName;
  /** Every type but `authorizationRules` may be given to `describeEntity` as text. */
  readonly type: "boolean" | "integer" | "duration" | "text" | "entityName" | "status" | "authorizationRules";
  readonly help: string;
}

function property(name: PropertyName, type: EntityProperty["type"], help: string): EntityProperty {
  return { name, type, help };
}

const RECEIVE_PROPERTIES = [
  property("lockDuration", "duration", "how long a received message stays locked"),
  property("maxDeliveryCount", "integer", "deliveries before a message is dead-lettered"),
  property("requiresSession", "boolean", "deliver by session; fixed at creation"),
  property("deadLetteringOnMessageExpiration", "boolean", "dead-letter expired messages"),
  property("forwardTo", "entityName", "queue or topic that gets every message"),
  property("forwardDeadLetteredMessagesTo", "entityName", "queue or topic that gets the dead letters"),
];

const SEND_PROPERTIES = [
  property("maxSizeInMegabytes", "integer", "how much the entity may hold"),
  property("maxMessageSizeInKilobytes", "integer", "the largest message"),
  property("requiresDuplicateDetection", "boolean", "drop repeated message ids; fixed at creation"),
  property("duplicateDetectionHistoryTimeWindow", "duration", "how long message ids are remembered"),
  property("enablePartitioning", "boolean", "follow the rules of a partitioned entity; fixed at creation"),
  property("enableExpress", "boolean", "Azure's storage hint; messages stay durable"),
  property("supportOrdering", "boolean", "Azure's ordering hint; order is always kept"),
  property("authorizationRules", "authorizationRules", "keys that open this entity alone"),
];

const COMMON_PROPERTIES = [
  property("defaultMessageTimeToLive", "duration", "the longest that a message lives"),
  property("autoDeleteOnIdle", "duration", "delete the entity after this long without use"),
  property("status", "status", "whether sends and receives are allowed"),
  property("enableBatchedOperations", "boolean", "Azure's storage hint; commits are always shared"),
  property("userMetadata", "text", "free text, up to 1024 characters"),
];

/** A kind's properties apart from `name` and a subscription's `topicName`. */
export const ENTITY_PROPERTIES: Readonly<Record<EntityKind, readonly EntityProperty[]>> = {
  queue: [...RECEIVE_PROPERTIES, ...SEND_PROPERTIES, ...COMMON_PROPERTIES],
  topic: [...SEND_PROPERTIES, ...COMMON_PROPERTIES],
  subscription: [
    ...RECEIVE_PROPERTIES,
    property(
      "deadLetteringOnFilterEvaluationExceptions",
      "boolean",
      "dead-letter a message that a rule fails on",
    ),
    ...COMMON_PROPERTIES,
  ],
};

export const ENTITY_STATUSES: Readonly<Record<EntityKind, readonly EntityStatus[]>> = {
  queue: ["Active", "Disabled", "SendDisabled", "ReceiveDisabled"],
  topic: ["Active", "Disabled", "SendDisabled"],
  subscription: ["Active", "Disabled", "ReceiveDisabled"],
};

export function propertyNames(kind: EntityKind): PropertyName[] {
  return ENTITY_PROPERTIES[kind].map(({ name }) => name);
}
