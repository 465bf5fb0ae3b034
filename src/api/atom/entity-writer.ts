/** A queue, topic or subscription as XML. The order is Azure's, and the SDKs need every element. */

import type { EntityInfo, MessageCounts } from "../../broker/contract.ts";
import type {
  AuthorizationRule,
  QueueDescription,
  SubscriptionDescription,
  TopicDescription,
} from "../../resources/descriptions.ts";
import { entityPath } from "../../resources/paths.ts";
import type { Call } from "../http/call.ts";
import { element, elements, type Markup } from "../http/xml-writer.ts";
import { apiVersion, type Entry, xmlTime } from "./atom.ts";
import { descriptionName } from "./entity-reader.ts";

const NEVER = "0001-01-01T00:00:00Z";

export function knowsMessageSize(call: Call): boolean {
  return apiVersion(call) >= "2021-05";
}

export function entityEntry(call: Call, info: EntityInfo): Entry {
  const { description, createdAtMs, updatedAtMs } = info;
  return {
    path: entityPath(description),
    title: description.name,
    createdAtMs,
    updatedAtMs,
    elementName: descriptionName(description.kind),
    fields: fieldsOf(call, info),
  };
}

function fieldsOf(call: Call, info: EntityInfo): Markup[] {
  switch (info.description.kind) {
    case "queue":
      return queueFields(call, info, info.description);
    case "topic":
      return topicFields(call, info, info.description);
    case "subscription":
      return subscriptionFields(call, info, info.description);
  }
}

function queueFields(call: Call, info: EntityInfo, queue: QueueDescription): Markup[] {
  return elements({
    LockDuration: queue.lockDuration,
    MaxSizeInMegabytes: queue.maxSizeInMegabytes,
    RequiresDuplicateDetection: queue.requiresDuplicateDetection,
    RequiresSession: queue.requiresSession,
    DefaultMessageTimeToLive: queue.defaultMessageTimeToLive,
    DeadLetteringOnMessageExpiration: queue.deadLetteringOnMessageExpiration,
    DuplicateDetectionHistoryTimeWindow: queue.duplicateDetectionHistoryTimeWindow,
    MaxDeliveryCount: queue.maxDeliveryCount,
    EnableBatchedOperations: queue.enableBatchedOperations,
    SizeInBytes: info.sizeInBytes,
    MessageCount: info.counts.total,
    IsAnonymousAccessible: false,
    AuthorizationRules: queue.authorizationRules.map(authorizationRule),
    Status: queue.status,
    ForwardTo: targetUrl(call, queue.forwardTo),
    ...times(info),
    UserMetadata: queue.userMetadata,
    SupportOrdering: queue.supportOrdering,
    CountDetails: countDetails(info.counts),
    AutoDeleteOnIdle: queue.autoDeleteOnIdle,
    EnablePartitioning: queue.enablePartitioning,
    ForwardDeadLetteredMessagesTo: targetUrl(call, queue.forwardDeadLetteredMessagesTo),
    EntityAvailabilityStatus: "Available",
    EnableExpress: queue.enableExpress,
    MaxMessageSizeInKilobytes: knowsMessageSize(call) ? queue.maxMessageSizeInKilobytes : undefined,
  });
}

function topicFields(call: Call, info: EntityInfo, topic: TopicDescription): Markup[] {
  const filterCounts = {
    SqlFilterCount: info.sqlFilterCount,
    CorrelationFilterCount: info.correlationFilterCount,
  };
  return elements({
    DefaultMessageTimeToLive: topic.defaultMessageTimeToLive,
    MaxSizeInMegabytes: topic.maxSizeInMegabytes,
    RequiresDuplicateDetection: topic.requiresDuplicateDetection,
    DuplicateDetectionHistoryTimeWindow: topic.duplicateDetectionHistoryTimeWindow,
    EnableBatchedOperations: topic.enableBatchedOperations,
    SizeInBytes: info.sizeInBytes,
    FilteringMessagesBeforePublishing: false,
    IsAnonymousAccessible: false,
    AuthorizationRules: topic.authorizationRules.map(authorizationRule),
    Status: topic.status,
    ...times(info),
    UserMetadata: topic.userMetadata,
    SupportOrdering: topic.supportOrdering,
    CountDetails: countDetails(info.counts),
    SubscriptionCount: info.subscriptionCount,
    AutoDeleteOnIdle: topic.autoDeleteOnIdle,
    EnablePartitioning: topic.enablePartitioning,
    EntityAvailabilityStatus: "Available",
    EnableSubscriptionPartitioning: false,
    EnableExpress: topic.enableExpress,
    MaxMessageSizeInKilobytes: knowsMessageSize(call) ? topic.maxMessageSizeInKilobytes : undefined,
    ...(apiVersion(call) >= "2024-05" && filterCounts),
  });
}

function subscriptionFields(call: Call, info: EntityInfo, subscription: SubscriptionDescription): Markup[] {
  return elements({
    LockDuration: subscription.lockDuration,
    RequiresSession: subscription.requiresSession,
    DefaultMessageTimeToLive: subscription.defaultMessageTimeToLive,
    DeadLetteringOnMessageExpiration: subscription.deadLetteringOnMessageExpiration,
    DeadLetteringOnFilterEvaluationExceptions: subscription.deadLetteringOnFilterEvaluationExceptions,
    MessageCount: info.counts.total,
    MaxDeliveryCount: subscription.maxDeliveryCount,
    EnableBatchedOperations: subscription.enableBatchedOperations,
    Status: subscription.status,
    ForwardTo: targetUrl(call, subscription.forwardTo),
    ...times(info),
    CountDetails: countDetails(info.counts),
    UserMetadata: subscription.userMetadata,
    ForwardDeadLetteredMessagesTo: targetUrl(call, subscription.forwardDeadLetteredMessagesTo),
    AutoDeleteOnIdle: subscription.autoDeleteOnIdle,
    EntityAvailabilityStatus: "Available",
  });
}

function times({ createdAtMs, updatedAtMs, accessedAtMs }: EntityInfo): Record<string, string> {
  return {
    CreatedAt: xmlTime(createdAtMs),
    UpdatedAt: xmlTime(updatedAtMs),
    AccessedAt: accessedAtMs === undefined ? NEVER : xmlTime(accessedAtMs),
  };
}

/** Never `sb://`: Java takes that for a name, and could not write the entity back. */
function targetUrl(call: Call, name: string | undefined): string | undefined {
  return name && `${call.baseUrl}/${name}`;
}

/** The JS SDK needs exactly one attribute here, and children with its prefix. */
function countDetails(counts: MessageCounts): Markup {
  const children = elements({
    "d2p1:ActiveMessageCount": counts.active,
    "d2p1:DeadLetterMessageCount": counts.deadLetter,
    "d2p1:ScheduledMessageCount": counts.scheduled,
    // Messages are forwarded in one commit, so none is ever in transfer.
    "d2p1:TransferMessageCount": 0,
    "d2p1:TransferDeadLetterMessageCount": counts.transferDeadLetter,
  });
  const attributes = { "xmlns:d2p1": "http://schemas.microsoft.com/netservices/2011/06/servicebus" };
  return element("CountDetails", children, attributes);
}

export function authorizationRule(rule: AuthorizationRule): Markup {
  const children = elements({
    ClaimType: "SharedAccessKey",
    ClaimValue: "None",
    Rights: rule.rights.map((right) => element("AccessRights", right)),
    KeyName: rule.name,
    PrimaryKey: rule.primaryKey,
    SecondaryKey: rule.secondaryKey,
  });
  return element("AuthorizationRule", children, { "i:type": "SharedAccessAuthorizationRule" });
}
