/** A message's system properties as the JSON object `BrokerProperties`. */

import { restErrors } from "../../errors/http.ts";
import { capitalized } from "../../errors/resources.ts";
import type { PlainMessage, ReceivedPlainMessage } from "../../message/plain-message.ts";
import type { PlainValue } from "../../message/plain-value.ts";
import { type Json, jsonObject } from "./json.ts";
import { propertyJson } from "./property-text.ts";

type SystemProperties = Omit<PlainMessage, "body" | "applicationProperties">;

const TEXT_FIELDS = [
  ["CorrelationId", "correlationId"],
  ["Label", "subject"],
  ["MessageId", "messageId"],
  ["PartitionKey", "partitionKey"],
  ["ReplyTo", "replyTo"],
  ["ReplyToSessionId", "replyToSessionId"],
  ["SessionId", "sessionId"],
  ["To", "to"],
  ["ViaPartitionKey", "viaPartitionKey"],
] as const;

/** .NET's `TimeSpan.MaxValue`, which Azure shows for a message that never expires. */
const UNLIMITED_SECONDS = 922_337_203_685.4775;

/** A time with no zone is UTC, as the field's name says, whatever the server's own zone is. */
const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/;
const HTTP_TIME = /^[A-Za-z]{3}, \d\d? [A-Za-z]{3} \d{4} \d\d:\d\d:\d\d (GMT)$/;

/** As in Azure, other keys are ignored. So a message that was received can be sent again as it is. */
export function readBrokerProperties(json: Json): SystemProperties {
  const fields = json.fields("BrokerProperties");
  const read = (name: string): string | undefined => {
    const field = fields.get(name);
    if (field === undefined || field.type === "null") return undefined;
    if (field.type === "string" || field.type === "number") return field.text;
    throw restErrors.invalidField(name, "a string or a number");
  };

  const timeToLive = read("TimeToLive");
  const scheduledTime = read("ScheduledEnqueueTimeUtc");
  return {
    ...Object.fromEntries(TEXT_FIELDS.map(([name, field]) => [field, read(name)])),
    contentType: read("ContentType"),
    timeToLiveMs: timeToLive === undefined ? undefined : readTimeToLiveMs(timeToLive),
    scheduledEnqueueTime: scheduledTime === undefined ? undefined : readTime(scheduledTime.trim()),
  };
}

function readTimeToLiveMs(text: string): number | undefined {
  const seconds = Number(text);
  if (!(seconds > 0)) throw restErrors.invalidField("TimeToLive", "a number of seconds above zero");
  return seconds >= Math.floor(UNLIMITED_SECONDS) ? undefined : Math.max(1, Math.round(seconds * 1000));
}

function readTime(text: string): Date {
  const match = HTTP_TIME.exec(text) ?? ISO_TIME.exec(text);
  const timeMs = match ? Date.parse(match[1] ? text : `${text}Z`) : Number.NaN;
  if (!Number.isNaN(timeMs)) return new Date(timeMs);
  throw restErrors.invalidField("ScheduledEnqueueTimeUtc", "a time such as 'Sun, 06 Nov 2033 08:49:37 GMT'");
}

export function brokerPropertiesJson(message: ReceivedPlainMessage, lockToken: string | undefined): string {
  const { timeToLiveMs } = message;
  const fields: Record<string, PlainValue | undefined> = {
    ...Object.fromEntries(TEXT_FIELDS.map(([name, field]) => [name, message[field]])),
    ContentType: message.contentType,
    DeadLetterSource: message.deadLetterSource,
    DeliveryCount: message.deliveryCount + 1,
    EnqueuedSequenceNumber: message.enqueuedSequenceNumber ?? message.sequenceNumber,
    EnqueuedTimeUtc: message.enqueuedTime,
    LockToken: lockToken,
    LockedUntilUtc: lockToken === undefined ? undefined : message.lockedUntil,
    ScheduledEnqueueTimeUtc: message.scheduledEnqueueTime,
    SequenceNumber: message.sequenceNumber,
    State: capitalized(message.state),
    TimeToLive: timeToLiveMs === undefined ? UNLIMITED_SECONDS : timeToLiveMs / 1000,
  };
  const written = Object.entries(fields).map(([name, value]) => {
    return [name, value === undefined ? undefined : propertyJson(value)] as const;
  });
  return jsonObject(written);
}
