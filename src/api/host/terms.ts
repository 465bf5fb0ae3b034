/** What the host API and its clients agree on. The command line loads this at once, so it imports nothing. */

/** In a path, the namespace that the request's port and host choose. */
export const CURRENT_NAMESPACE = "$current";
export const PAGE_SIZE_MAX = 1000;
/** Of one peek or receive. */
export const MESSAGES_MAX = 250;
/** Of one receive. Proxies commonly give up on a request after a minute. */
export const WAIT_MS_MAX = 30_000;

/** The system properties of a message that are text, and that a sender may set. */
export const MESSAGE_TEXT_FIELDS = [
  "messageId",
  "contentType",
  "subject",
  "correlationId",
  "sessionId",
  "partitionKey",
  "to",
  "replyTo",
  "replyToSessionId",
] as const;
