/** The defaults and validation of a queue, topic or subscription, as far as they need no other entity. */

import { resourceErrors } from "../errors/resources.ts";
import { readAuthorizationRules } from "./authorization-rules.ts";
import type {
  Duration,
  EntityDescription,
  QueueDescription,
  SubscriptionDescription,
  Tier,
  TopicDescription,
} from "./descriptions.ts";
import { durationMs, MAX_DURATION, parseDuration } from "./duration.ts";
import { totalSizeMb } from "./entity-sizes.ts";
import { type Fields, readBetween, readBoolean, readChoice, readInteger, readText, Shape } from "./fields.ts";
import { readName, readPathName } from "./names.ts";
import { barePath } from "./paths.ts";
import { ENTITY_STATUSES, type EntityKind, type PropertyName, propertyNames } from "./properties.ts";
import { checkEntityQuotas } from "./quotas/declaration-checks.ts";
import { type Quotas, quotasOfTier } from "./quotas/quotas.ts";
import { QUOTAS } from "./quotas/table.ts";
import { suggestDuration } from "./suggestions.ts";

export interface DescribeOptions {
  /** Makes the keys that an authorization rule leaves out. Without it they are required. */
  readonly newKey?: () => string;
  /** Azure names the namespace when it refuses what the Basic tier lacks. */
  readonly namespaceName?: string;
  /** Left out, they are the tier's. */
  readonly quotas?: Quotas;
}

type EntityFields = Fields<PropertyName | "kind" | "name" | "topicName">;

const SHAPES = {
  queue: new Shape("a queue", ["name", ...propertyNames("queue"), "kind"]),
  topic: new Shape("a topic", ["name", ...propertyNames("topic"), "kind"]),
  subscription: new Shape("a subscription", ["name", "topicName", ...propertyNames("subscription"), "kind"]),
};

const INT32_MAX = 2 ** 31 - 1;
const USER_METADATA_LENGTH_MAX = 1024;
const BASIC_TIME_TO_LIVE = `P${QUOTAS.timeToLive.defaults.Basic / durationMs("P1D")}D`;
const DEFAULT_DUPLICATE_WINDOW = "PT10M";

function durationRange(min: Duration, max: Duration, text: string) {
  return { minMs: durationMs(min), maxMs: durationMs(max), text };
}

const DURATION_RANGES = {
  lockDuration: durationRange("PT5S", "PT5M", "from PT5S to PT5M"),
  defaultMessageTimeToLive: durationRange("PT1S", MAX_DURATION, "PT1S or more"),
  autoDeleteOnIdle: durationRange("PT5M", MAX_DURATION, "PT5M or more"),
  // Azure documents a minimum of 20 seconds, but accepts less.
  duplicateDetectionHistoryTimeWindow: durationRange("PT0.001S", "P7D", "above zero and at most P7D"),
};

function readDuration(
  fields: EntityFields,
  property: keyof typeof DURATION_RANGES,
  fallback: Duration,
): Duration {
  const value = fields[property];
  if (value === undefined) return fallback;

  const text = typeof value === "string" ? value.trim() : "";
  const ms = parseDuration(text);
  if (ms === undefined) {
    const expected = "an ISO 8601 duration, such as PT30S, PT5M or P14D";
    throw resourceErrors.invalidValue(property, value, expected, suggestDuration(text));
  }

  const range = DURATION_RANGES[property];
  if (property === "lockDuration" && ms > range.maxMs) throw resourceErrors.lockTooLong();
  if (ms < range.minMs || ms > range.maxMs) throw resourceErrors.invalidValue(property, value, range.text);
  return text;
}

function readFlag(fields: EntityFields, property: PropertyName, fallback: boolean): boolean {
  return readBoolean(property, fields[property] ?? fallback);
}

function readMessageSizeKb(value: unknown, tier: Tier): number {
  const property = "maxMessageSizeInKilobytes";
  const tierKb = QUOTAS.messageSize.defaults[tier] / 1024;
  if (tier === "Premium") return readBetween(property, value ?? 1024, 1024, tierKb);

  const sizeKb = readInteger(property, value ?? tierKb);
  if (sizeKb !== tierKb)
    throw resourceErrors.invalidValue(property, sizeKb, `${tierKb}, except in the 'Premium' tier`);
  return sizeKb;
}

/** Administration clients send a URL, and the emulator's files write "" for none. */
function readForwardTarget(fields: EntityFields, property: PropertyName): string {
  return barePath(readText(property, fields[property] ?? "").trim());
}

export function readUserMetadata(value: unknown): { userMetadata?: string } {
  const userMetadata = readText("userMetadata", value ?? "");
  if (userMetadata.length > USER_METADATA_LENGTH_MAX) {
    const expected = `at most ${USER_METADATA_LENGTH_MAX} characters long`;
    throw resourceErrors.invalidValue("userMetadata", userMetadata, expected);
  }
  return userMetadata ? { userMetadata } : {};
}

function readCommonProperties(fields: EntityFields, kind: EntityKind, tier: Tier) {
  const timeToLive = tier === "Basic" ? BASIC_TIME_TO_LIVE : MAX_DURATION;
  return {
    status: readChoice("status", fields.status ?? "Active", ENTITY_STATUSES[kind]),
    defaultMessageTimeToLive: readDuration(fields, "defaultMessageTimeToLive", timeToLive),
    autoDeleteOnIdle: readDuration(fields, "autoDeleteOnIdle", MAX_DURATION),
    enableBatchedOperations: readFlag(fields, "enableBatchedOperations", true),
    ...readUserMetadata(fields.userMetadata),
  };
}

function readSendProperties(fields: EntityFields, tier: Tier, { newKey }: DescribeOptions) {
  const requiresDuplicateDetection = readFlag(fields, "requiresDuplicateDetection", false);
  const enableExpress = readFlag(fields, "enableExpress", false);
  if (enableExpress && requiresDuplicateDetection) throw resourceErrors.expressWithDuplicateDetection();
  if (enableExpress && tier === "Premium") throw resourceErrors.expressOnPremium();

  // Azure's Premium partitions whole namespaces. Ours is the default tier, so it takes Standard's entities too.
  const enablePartitioning = readFlag(fields, "enablePartitioning", false);
  const askedMb = readInteger("maxSizeInMegabytes", fields.maxSizeInMegabytes ?? 1024);
  const window = readDuration(fields, "duplicateDetectionHistoryTimeWindow", DEFAULT_DUPLICATE_WINDOW);
  return {
    maxSizeInMegabytes: totalSizeMb(askedMb, enablePartitioning),
    maxMessageSizeInKilobytes: readMessageSizeKb(fields.maxMessageSizeInKilobytes, tier),
    requiresDuplicateDetection,
    duplicateDetectionHistoryTimeWindow: window,
    enablePartitioning,
    enableExpress,
    supportOrdering: readFlag(fields, "supportOrdering", true),
    authorizationRules: readAuthorizationRules(fields.authorizationRules, newKey),
  };
}

function readReceiveProperties(fields: EntityFields, isPartitioned: boolean) {
  const requiresSession = readFlag(fields, "requiresSession", false);
  const forwardTo = readForwardTarget(fields, "forwardTo");
  const forwardDeadLetteredMessagesTo = readForwardTarget(fields, "forwardDeadLetteredMessagesTo");
  // Azure lets a partitioned queue have both, and Microsoft's own tests create one.
  if (forwardTo && requiresSession && !isPartitioned) throw resourceErrors.forwardingWithSessions();

  return {
    lockDuration: readDuration(fields, "lockDuration", "PT1M"),
    maxDeliveryCount: readBetween("maxDeliveryCount", fields.maxDeliveryCount ?? 10, 1, INT32_MAX),
    requiresSession,
    deadLetteringOnMessageExpiration: readFlag(fields, "deadLetteringOnMessageExpiration", false),
    ...(forwardTo && { forwardTo }),
    ...(forwardDeadLetteredMessagesTo && { forwardDeadLetteredMessagesTo }),
  };
}

/** Clients send every property, so only a value that uses the missing feature is refused. */
function checkBasicQueue(queue: QueueDescription, { namespaceName }: DescribeOptions): void {
  const isUsed: Partial<Record<PropertyName, boolean>> = {
    requiresDuplicateDetection: queue.requiresDuplicateDetection,
    requiresSession: queue.requiresSession,
    enableExpress: queue.enableExpress,
    forwardTo: queue.forwardTo !== undefined,
    forwardDeadLetteredMessagesTo: queue.forwardDeadLetteredMessagesTo !== undefined,
    autoDeleteOnIdle: durationMs(queue.autoDeleteOnIdle) !== Infinity,
    duplicateDetectionHistoryTimeWindow:
      durationMs(queue.duplicateDetectionHistoryTimeWindow) !== durationMs(DEFAULT_DUPLICATE_WINDOW),
  };
  for (const [property, used] of Object.entries(isUsed)) {
    if (used) throw resourceErrors.propertyOnBasic(property, namespaceName);
  }
}

function describeQueue(fields: EntityFields, tier: Tier, options: DescribeOptions): QueueDescription {
  const name = readPathName("name", SHAPES.queue.required(fields, "name"));
  const sendProperties = readSendProperties(fields, tier, options);
  const queue: QueueDescription = {
    kind: "queue",
    name,
    ...readCommonProperties(fields, "queue", tier),
    ...sendProperties,
    ...readReceiveProperties(fields, sendProperties.enablePartitioning),
    supportOrdering: sendProperties.supportOrdering && !sendProperties.enablePartitioning,
  };
  if (tier === "Basic") checkBasicQueue(queue, options);
  return queue;
}

function describeTopic(fields: EntityFields, tier: Tier, options: DescribeOptions): TopicDescription {
  return {
    kind: "topic",
    name: readPathName("name", SHAPES.topic.required(fields, "name")),
    ...readCommonProperties(fields, "topic", tier),
    ...readSendProperties(fields, tier, options),
  };
}

function describeSubscription(fields: EntityFields, tier: Tier): SubscriptionDescription {
  return {
    kind: "subscription",
    topicName: readPathName("topicName", SHAPES.subscription.required(fields, "topicName")),
    name: readName(SHAPES.subscription.required(fields, "name")),
    ...readCommonProperties(fields, "subscription", tier),
    ...readReceiveProperties(fields, false),
    deadLetteringOnFilterEvaluationExceptions: readFlag(
      fields,
      "deadLetteringOnFilterEvaluationExceptions",
      true,
    ),
  };
}

/**
 * Validates an entity and fills in Azure's defaults. A description is itself valid input, and comes back
 * the same. Its `maxSizeInMegabytes` is the total over all partitions, as Azure reports it.
 */
export function describeEntity(
  kind: EntityKind,
  input: unknown,
  tier: Tier,
  options: DescribeOptions = {},
): EntityDescription {
  const entity = readEntityForm(kind, input, tier, options);
  checkEntityQuotas(options.quotas ?? quotasOfTier(tier, options.namespaceName), entity);
  return entity;
}

/** As `describeEntity`, but leaves the quotas to the broker, which knows what the entity has already. */
export function readEntityForm(
  kind: EntityKind,
  input: unknown,
  tier: Tier,
  options: DescribeOptions = {},
): EntityDescription {
  const fields: EntityFields = SHAPES[kind].read(input);
  if (fields.kind !== undefined) readChoice("kind", fields.kind, [kind]);
  if (kind === "queue") return describeQueue(fields, tier, options);
  if (tier === "Basic") throw resourceErrors.topicOnBasic(options.namespaceName);
  return kind === "topic" ? describeTopic(fields, tier, options) : describeSubscription(fields, tier);
}
