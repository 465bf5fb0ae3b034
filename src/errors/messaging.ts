import { BuswayError } from "./busway-error.ts";

/** Refusals of sends, receives and settlements. The SDKs read some of these texts, so keep Azure's wording. */
export const messagingErrors = {
  entityNotFound: (path: string) =>
    new BuswayError("notFound", `The messaging entity '${path}' could not be found.`),
  sendDisabled: (path: string) =>
    new BuswayError("entityDisabled", `Messages cannot be sent to an entity that is disabled: '${path}'.`),
  receiveDisabled: (path: string) =>
    new BuswayError(
      "entityDisabled",
      `Messages cannot be received from an entity that is disabled: '${path}'.`,
    ),
  notSendable: (path: string) =>
    new BuswayError("notAllowed", `Cannot send to '${path}'. Only a queue or a topic takes sends.`),
  notReceivable: (path: string) =>
    new BuswayError(
      "notAllowed",
      `Cannot receive from the topic '${path}'. Receive from one of its subscriptions.`,
    ),
  notSubscription: (path: string) => new BuswayError("notAllowed", `'${path}' is not a subscription.`),
  forwardingEnabled: () =>
    new BuswayError(
      "notAllowed",
      "Cannot create a message receiver on an entity with auto-forwarding enabled.",
    ),
  entityFull: (kind: string, path: string, sizeBytes: number, maxBytes: number) =>
    new BuswayError(
      "quotaExceeded",
      `The maximum entity size has been reached or exceeded for ${kind}: '${path}'. ` +
        `Size of entity in bytes:${sizeBytes}, Max entity size in bytes: ${maxBytes}. ` +
        "Receive its messages, or raise its MaxSizeInMegabytes.",
    ),

  messageTooLarge: (sizeBytes: number, maxBytes: number, deliveryId = 0) =>
    new BuswayError(
      "messageSizeExceeded",
      `The received message (delivery-id:${deliveryId}, size:${sizeBytes} bytes) exceeds the limit ` +
        `(${maxBytes} bytes) currently allowed on the link.`,
    ),
  propertiesTooLarge: (what: string, maxBytes: number) =>
    new BuswayError("messageSizeExceeded", `The size of ${what} exceeds the limit of ${maxBytes} bytes.`),
  identifierTooLong: (name: string, lengthMax: number) =>
    new BuswayError("outOfRange", `The ${name} exceeds the limit of ${lengthMax} characters.`),
  malformedMessage: (cause: string) =>
    new BuswayError("malformed", `The message is not valid AMQP. ${cause}`),
  unknownMessageFormat: (format: number) =>
    new BuswayError("notImplemented", `Message format ${format} is not supported.`),
  zeroTimeToLive: () => new BuswayError("outOfRange", "A message's TimeToLive must be greater than zero."),
  partitionKeyMismatch: () =>
    new BuswayError("notAllowed", "A message's PartitionKey must equal its SessionId when both are set."),
  mixedPartitionKeys: () =>
    new BuswayError(
      "notAllowed",
      "Batching brokered messages with distinct SessionId, PartitionKey, or MessageId (if duplicate detection " +
        "is enabled) is not supported for an entity with partitioning enabled.",
    ),

  messageLockLost: () =>
    new BuswayError(
      "messageLockLost",
      "The lock supplied is invalid. Either the lock expired, or the message has already been removed from the queue.",
    ),
  deferredNotFound: () =>
    new BuswayError(
      "messageNotFound",
      "Failed to lock one or more specified messages. Either the message is already locked or does not exist.",
    ),
  unknownScheduled: (sequenceNumber: number) =>
    new BuswayError("notAllowed", `No message was scheduled with the sequence number ${sequenceNumber}.`),
  deadLetterAgain: () =>
    new BuswayError("notAllowed", "A message in a dead-letter queue cannot be dead-lettered again."),

  sessionIdMissing: () =>
    new BuswayError(
      "notAllowed",
      "The SessionId was not set on a message, and it cannot be sent to the entity. " +
        "Entities that have session support enabled can only receive messages that have the SessionId set to a valid value.",
    ),
  sessionRequired: () =>
    new BuswayError(
      "notAllowed",
      "It is not possible for an entity that requires sessions to create a non-sessionful message receiver.",
    ),
  sessionsNotEnabled: () =>
    new BuswayError(
      "notAllowed",
      "It is not possible for an entity that does not require sessions to create a sessionful message receiver.",
    ),
  sessionHeld: (sessionId: string) =>
    new BuswayError(
      "sessionCannotBeLocked",
      `The requested session '${sessionId}' cannot be accepted. It may be locked by another receiver.`,
    ),
  sessionLockLost: () =>
    new BuswayError(
      "sessionLockLost",
      "The session lock has expired on the MessageSession. Accept a new MessageSession.",
    ),
  renewSessionInstead: () =>
    new BuswayError("notAllowed", "A message in a session has no lock of its own. Renew the session's lock."),
  noSessionInTime: () =>
    new BuswayError(
      "timeout",
      "The operation did not complete within the allotted timeout: no session is available.",
    ),

  unknownTransaction: () =>
    new BuswayError("unknownTransaction", "The transaction is unknown, or has ended."),
  transactionTimedOut: () =>
    new BuswayError(
      "transactionTimeout",
      "The transaction was rolled back, since it lasted over two minutes.",
    ),
  transactionFailed: (cause: string) =>
    new BuswayError("transactionRolledBack", `The transaction was rolled back. ${cause}`),
  transactionTooLong: (countMax: number) =>
    new BuswayError("quotaExceeded", `Cannot send more than ${countMax} messages in a single transaction.`),
  transactionsTooLarge: (what: string) =>
    new BuswayError("quotaExceeded", `A connection's open transactions may not exceed ${what}.`),
  transactionSpansEntities: (first: string, second: string) =>
    new BuswayError(
      "notAllowed",
      `Local transactions cannot span multiple top-level entities such as queue or topic: '${first}' and '${second}'.`,
    ),
  transactionSpansPartitions: () =>
    new BuswayError(
      "notAllowed",
      "Transactional operations on a partitioned entity must all have the same PartitionKey or SessionId.",
    ),

  notInTier: (feature: string, tier: string) =>
    new BuswayError("notAllowed", `${feature} are not supported in the '${tier}' tier.`),
  notSupported: (what: string) => new BuswayError("notImplemented", `${what} is not supported.`),
  badRequest: (text: string) => new BuswayError("argument", text),
  outOfRange: (name: string, max: number) =>
    new BuswayError("outOfRange", `'${name}' must be between 1 and ${max}.`),
  missingClaim: (right: string, path: string) =>
    new BuswayError(
      "unauthorized",
      `Unauthorized access. '${right}' claim(s) are required to perform this operation. Resource: '${path}'.`,
    ),
  otherNamespace: () =>
    new BuswayError(
      "unauthorized",
      "The connection names a different namespace from the one that it signed in to.",
    ),
  tokenOutOfScope: (audience: string) =>
    new BuswayError("unauthorized", `InvalidAudience: The token does not cover '${audience}'.`),
  noReplyLink: () => new BuswayError("notAllowed", "The request names no reply link of this connection."),
  tooManyRequests: () =>
    new BuswayError("serverBusy", "Too many requests wait for their replies to be read."),
  noTokenInTime: (seconds: number) =>
    new BuswayError("unauthorized", `No valid token was put on the connection within ${seconds} seconds.`),
  tooMany: (what: string, max: number) =>
    new BuswayError("quotaExceeded", `A connection may have at most ${max} ${what}.`),

  commitFailed: (cause: unknown) =>
    new BuswayError("serverBusy", "The broker could not write to its store. Please wait and try again.", {
      cause,
    }),
  stopping: () => new BuswayError("connectionForced", "The broker is stopping. Please connect again."),
};
