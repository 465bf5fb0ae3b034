/** A message as its form holds it, and as the host API takes it. */

import type { InspectedView } from "../../../src/api/host/inspect-routes.ts";
import { MESSAGE_TEXT_FIELDS } from "../../../src/api/host/terms.ts";
import { type PropertyRow, refusal, toRecord } from "../../ui/property-rows.tsx";

export const VALUE_TYPES = ["string", "number", "boolean", "null"] as const;
export type TextFieldName = (typeof MESSAGE_TEXT_FIELDS)[number];
export type BodyFormat = "JSON" | "Text" | "Binary";

export const FIELD_LABELS: Readonly<Record<TextFieldName, string>> = {
  subject: "Subject",
  correlationId: "Correlation ID",
  sessionId: "Session ID",
  messageId: "Message ID",
  contentType: "Content type",
  to: "To",
  replyTo: "Reply to",
  replyToSessionId: "Reply-to session ID",
  partitionKey: "Partition key",
};

type Row = PropertyRow<(typeof VALUE_TYPES)[number]>;

export interface Draft extends Record<TextFieldName, string> {
  readonly format: BodyFormat;
  /** A binary body is in base64. */
  readonly body: string;
  readonly applicationProperties: readonly Row[];
  readonly timeToLive: string;
  /** In the browser's zone. */
  readonly scheduledEnqueueTime: string;
}

export type ShownMessage = InspectedView & Partial<Record<TextFieldName, string>>;

function jsonFault(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

export function formatOf({
  body = "",
  bodyEncoding,
}: Pick<InspectedView, "body" | "bodyEncoding">): BodyFormat {
  if (bodyEncoding === "base64") return "Binary";
  return jsonFault(body) === undefined ? "JSON" : "Text";
}

/** A copy gets an id of its own, or duplicate detection would drop it, and is no dead letter. */
export function draftOf(original?: ShownMessage): Draft {
  const texts = Object.fromEntries(MESSAGE_TEXT_FIELDS.map((name) => [name, original?.[name] ?? ""]));
  const properties = Object.entries(original?.applicationProperties ?? {}).filter(
    ([name]) => !/^DeadLetter(Reason|ErrorDescription)$/.test(name),
  );
  return {
    ...(texts as Record<TextFieldName, string>),
    messageId: "",
    format: original ? formatOf(original) : "JSON",
    body: original?.body ?? "",
    applicationProperties: properties.map(([name, value]) => ({
      name,
      type: (value === null ? "null" : typeof value) as Row["type"],
      value: String(value ?? ""),
    })),
    timeToLive: "",
    scheduledEnqueueTime: "",
  };
}

export function messageOf(draft: Draft): object {
  const { format, body, timeToLive, scheduledEnqueueTime } = draft;
  const fault = format === "JSON" && body !== "" ? jsonFault(body) : undefined;
  if (fault) throw refusal("body", `This is not JSON: ${fault}. Mend it, or send it as text.`);
  return {
    messageId: newMessageId(),
    contentType: format === "JSON" && body !== "" ? "application/json" : undefined,
    ...Object.fromEntries(
      MESSAGE_TEXT_FIELDS.filter((name) => draft[name] !== "").map((name) => [name, draft[name]]),
    ),
    body: format === "Binary" ? body.replace(/\s/g, "") : body,
    bodyEncoding: format === "Binary" ? "base64" : "utf8",
    applicationProperties: toRecord("applicationProperties", draft.applicationProperties, typedValue),
    timeToLive: timeToLive || undefined,
    scheduledEnqueueTime: scheduledEnqueueTime ? new Date(scheduledEnqueueTime).toISOString() : undefined,
  };
}

/** Not `randomUUID`, which a page lacks when a proxy serves it over plain HTTP. */
function newMessageId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function typedValue({ name, type, value }: Row): string | number | boolean | null {
  if (type === "string") return value;
  if (type === "null") return null;
  const text = value.trim().toLowerCase();
  if (type === "boolean" && (text === "true" || text === "false")) return text === "true";
  if (type === "number" && /^[+-]?\d+$/.test(text) && !Number.isSafeInteger(Number(text))) {
    throw refusal(
      "applicationProperties",
      `The value of '${name}' would lose digits as a number. Make it a string.`,
    );
  }
  if (type === "number" && text !== "" && Number.isFinite(Number(text))) return Number(text);
  const expected = type === "number" ? "a number, such as 42 or 1.5" : "true or false";
  throw refusal("applicationProperties", `The value of '${name}' must be ${expected}.`);
}
