import { isUtf8 } from "node:buffer";
import { DESCRIPTION_PROPERTY, REASON_PROPERTY } from "../../broker/dead-letter-reasons.ts";
import type { HistoryEvent, Place } from "../../broker/testing/history.ts";
import type { ReceivedPlainMessage } from "../../message/plain-message.ts";
import { excessOf } from "../../resources/json-bounds.ts";
import { SUBQUEUE_SUFFIXES } from "../../resources/paths.ts";
import { viewProperties } from "../host/message-json.ts";
import type { TestMessage } from "./types.ts";

/** The fields that are passed on as they are. */
export const PLAIN_FIELDS = [
  "messageId",
  "correlationId",
  "subject",
  "contentType",
  "to",
  "replyTo",
  "replyToSessionId",
  "sessionId",
  "partitionKey",
  "enqueuedTime",
  "scheduledEnqueueTime",
  "expiresAt",
  "deadLetterSource",
] as const satisfies (keyof TestMessage & keyof ReceivedPlainMessage)[];

export function addressOf({ path, subqueue }: Place): string {
  return path + SUBQUEUE_SUFFIXES[subqueue];
}

export function messageOfEvent(event: HistoryEvent): TestMessage {
  const message = testMessage(event, event.moment, event.life.contentAt(event.moment));
  return event.life.hasBody ? message : { ...message, body: undefined, bodyText: undefined };
}

export function testMessage(
  place: Place,
  { sequenceNumber, deliveryCount }: Pick<TestMessage, "sequenceNumber" | "deliveryCount">,
  content: ReceivedPlainMessage | undefined,
): TestMessage {
  const applicationProperties = viewProperties(content?.applicationProperties ?? new Map());
  const optional = {
    ...Object.fromEntries(PLAIN_FIELDS.map((field) => [field, content?.[field]])),
    deadLetterReason: applicationProperties[REASON_PROPERTY]?.toString(),
    deadLetterErrorDescription: applicationProperties[DESCRIPTION_PROPERTY]?.toString(),
  };
  return {
    entity: addressOf(place),
    ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value !== undefined)),
    ...bodyOf(content?.body),
    applicationProperties,
    sequenceNumber,
    deliveryCount,
  };
}

function bodyOf(bytes: Buffer | undefined): Pick<TestMessage, "body" | "bodyText"> {
  if (!bytes || !isUtf8(bytes)) return { body: bytes };
  const bodyText = bytes.toString();
  if (excessOf(bodyText)) return { body: bodyText, bodyText };
  try {
    // .NET's writers may put a byte order mark first.
    return { body: JSON.parse(bodyText.replace(/^\uFEFF/, "")), bodyText };
  } catch {
    return { body: bodyText, bodyText };
  }
}
