/** The annotations that Service Bus gives a meaning. */
export const Annotation = {
  lockToken: "x-opt-lock-token",
  sequenceNumber: "x-opt-sequence-number",
  enqueueSequenceNumber: "x-opt-enqueue-sequence-number",
  enqueuedTime: "x-opt-enqueued-time",
  lockedUntil: "x-opt-locked-until",
  messageState: "x-opt-message-state",
  deadLetterSource: "x-opt-deadletter-source",
  scheduledEnqueueTime: "x-opt-scheduled-enqueue-time",
  partitionKey: "x-opt-partition-key",
  viaPartitionKey: "x-opt-via-partition-key",
  /** JMS's spelling of a scheduled time. */
  deliveryTime: "x-opt-delivery-time",
} as const;

/** Dropped from what is sent, since applications send again the messages that they received. */
export const BROKER_ANNOTATIONS: ReadonlySet<string> = new Set([
  Annotation.lockToken,
  Annotation.sequenceNumber,
  Annotation.enqueueSequenceNumber,
  Annotation.enqueuedTime,
  Annotation.lockedUntil,
  Annotation.messageState,
  Annotation.deadLetterSource,
  "x-opt-partition-id",
]);

/** The last millisecond of the year 9999, which is the latest time that .NET can hold. */
export const TIME_MS_MAX = 253_402_300_799_999;
/** A header's ttl is a uint, and stops here. */
export const HEADER_TTL_MS_MAX = 0xffffffff;
