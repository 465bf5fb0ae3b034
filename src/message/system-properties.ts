/** Where Service Bus's named properties live in an AMQP message. */

import type { SystemProperty } from "../rules/facts.ts";
import { Annotation } from "./annotations.ts";
import { Property } from "./message.ts";

export const IN_PROPERTIES: ReadonlyMap<SystemProperty, number> = new Map([
  ["MessageId", Property.messageId],
  ["To", Property.to],
  ["Label", Property.subject],
  ["ReplyTo", Property.replyTo],
  ["CorrelationId", Property.correlationId],
  ["ContentType", Property.contentType],
  ["SessionId", Property.groupId],
  ["ReplyToSessionId", Property.replyToGroupId],
]);

export const IN_ANNOTATIONS: ReadonlyMap<SystemProperty, string> = new Map([
  ["PartitionKey", Annotation.partitionKey],
  ["ViaPartitionKey", Annotation.viaPartitionKey],
  ["ScheduledEnqueueTimeUtc", Annotation.scheduledEnqueueTime],
  ["DeadLetterSource", Annotation.deadLetterSource],
]);
