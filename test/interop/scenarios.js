/** What every SDK must show. A scenario that names no `queues` or `topics` gets one queue, named by its id. */

const sessionQueue = (name) => [{ name, requiresSession: true }];

export const scenarios = [
  { id: "send", shows: "A message keeps its body, ids, subject, content type, addresses and time to live" },
  { id: "send-batch", shows: "A batch of 100 arrives in order, with rising sequence numbers" },
  { id: "send-properties", shows: "Application properties keep their values and types" },
  {
    id: "send-large",
    shows: "A body of 2 MiB arrives unchanged",
    queues: [{ name: "send-large", maxMessageSizeInKilobytes: 4096 }],
  },
  { id: "complete", shows: "A completed message is gone" },
  { id: "abandon", shows: "An abandoned message returns, with its delivery count one higher" },
  {
    id: "dead-letter",
    shows: "A dead letter is received from the subqueue, with its reason and description",
  },
  { id: "defer", shows: "A deferred message is received by its sequence number, and completed" },
  { id: "renew-lock", shows: "Renewal moves a lock's end later" },
  { id: "peek", shows: "Peeking pages through messages in order, and locks none" },
  { id: "receive-and-delete", shows: "A message received in this mode is gone" },
  { id: "processor", shows: "A processor handles and completes 20 messages" },
  {
    id: "session-named",
    shows: "A named session gives only its messages, in order, and refuses a second receiver",
    queues: sessionQueue("session-named"),
  },
  {
    id: "session-next",
    shows: "Accepting the next session finds each of two",
    queues: sessionQueue("session-next"),
  },
  {
    id: "session-state",
    shows: "State is empty at first, and outlasts its receiver",
    queues: sessionQueue("session-state"),
  },
  {
    id: "session-renew",
    shows: "Renewal moves a session lock's end later",
    queues: sessionQueue("session-renew"),
  },
  {
    id: "session-processor",
    shows: "A session processor handles two sessions, each in order",
    queues: sessionQueue("session-processor"),
  },
  { id: "schedule", shows: "A scheduled message arrives, and not before its time" },
  { id: "schedule-cancel", shows: "A scheduled message can be peeked, and is gone once cancelled" },
  {
    id: "topic",
    shows: "Subscriptions get what their SQL and correlation rules match, changed by the action",
    topics: [
      {
        name: "topic",
        subscriptions: [
          { name: "all" },
          {
            name: "urgent",
            rules: [
              {
                name: "urgent",
                filter: { sqlExpression: "priority > 5" },
                action: { sqlExpression: "SET routed = 'yes'" },
              },
            ],
          },
          { name: "sales", rules: [{ name: "sales", filter: { subject: "sale" } }] },
        ],
      },
    ],
  },
  {
    id: "rule-manager",
    shows: "Rules are added, listed and removed over AMQP, and take effect",
    topics: [{ name: "rule-manager", subscriptions: [{ name: "managed" }] }],
  },
  {
    id: "duplicates",
    shows: "A repeated message id is accepted and dropped",
    queues: [{ name: "duplicates", requiresDuplicateDetection: true }],
  },
  { id: "transaction", shows: "A send and a completion take effect on commit, and not on rollback" },
  {
    id: "transaction-cross-entity",
    shows: "A completion in one queue and a send to another commit together",
    queues: [{ name: "transaction-from" }, { name: "transaction-to" }],
  },
  {
    id: "error-missing-entity",
    shows: "Sending to a missing queue gives the SDK's not-found error",
    queues: [],
  },
  { id: "error-wrong-key", shows: "A wrong key gives the SDK's unauthorized error" },
  {
    id: "error-lock-lost",
    shows: "Using an expired lock gives the SDK's lock-lost error",
    queues: [{ name: "error-lock-lost", lockDuration: "PT5S" }],
  },
  {
    id: "error-too-large",
    shows: "A body of 2 MiB for a queue of 1 MiB gives the SDK's size error",
    queues: [{ name: "error-too-large", maxMessageSizeInKilobytes: 1024 }],
  },
  {
    id: "administration",
    shows: "The administration client creates, reads, updates, lists and deletes entities and rules",
    queues: [],
  },
  { id: "tls", shows: "A message goes there and back over TLS, verified against the authority" },
  { id: "websocket", shows: "A message goes there and back over a WebSocket" },
  { id: "token-credential", shows: "A message goes there and back with a bearer token" },
  {
    id: "timing",
    // The figures are send-batched, receive-batched, send-single and receive-single, in messages a second.
    shows:
      "Bodies of 1 KiB are sent, received under lock and completed: 2,000 in batches of 100, then 200 one at a time",
  },
  {
    id: "restart",
    shows:
      "After a kill and restart, the same sender and receiver work, and an earlier message is still there",
  },
];
