/** What both JMS libraries must show, in the form of ../scenarios.js. */

const onTopic = (id, shows) => ({ id, shows, topics: [{ name: id }] });

export const scenarios = [
  { id: "queue", shows: "Messages arrive in order, with their headers and typed properties" },
  { id: "message-types", shows: "Text, bytes, map, stream, object and bodiless messages keep their bodies" },
  { id: "listener", shows: "A message listener gets 20 messages in order" },
  {
    id: "client-acknowledge",
    shows: "Recovery redelivers what is unacknowledged, and acknowledgement removes it",
  },
  {
    id: "consumer-close",
    shows: "Unacknowledged and prefetched messages return at once when their consumer goes",
  },
  { id: "give-up", shows: "A message that the consumer gives up on is dead-lettered, not deferred" },
  { id: "delivery-delay", shows: "A delayed message arrives, and not before its time" },
  {
    id: "browser",
    shows: "A browser lists 300 messages, or those that its selector matches, and consumes none",
  },
  { id: "queue-selector", shows: "A selector on a queue takes what it matches and leaves the rest" },
  onTopic("topic", "Each non-durable subscriber gets what is published while it is there"),
  onTopic("topic-selector", "Selectors on a topic follow JMS's names, nulls and types"),
  onTopic("durable", "A durable subscription keeps messages, has one consumer, and ends with unsubscribe"),
  onTopic("shared", "Consumers of a shared non-durable subscription divide its messages"),
  onTopic("shared-durable", "A shared durable subscription is divided among connections, and outlasts them"),
  {
    id: "existing-subscription",
    shows: "A subscription made by an administrator is read by its name or its path",
    topics: [{ name: "existing-subscription", subscriptions: [{ name: "audit" }] }],
  },
  {
    id: "temporary-queue",
    shows: "A temporary queue carries messages, and is gone once deleted",
    queues: [],
  },
  {
    id: "temporary-topic",
    shows: "A temporary topic carries messages, and goes with its connection",
    queues: [],
  },
  { id: "request-reply", shows: "A reply reaches the temporary queue that the request names" },
  {
    id: "anonymous-producer",
    shows: "One producer sends to several destinations",
    queues: [{ name: "anonymous-a" }, { name: "anonymous-b" }],
  },
  { id: "transaction", shows: "Sends and receipts take effect on commit, and a rollback redelivers at once" },
  {
    id: "transaction-cross-entity",
    shows: "A receipt from one queue and a send to another commit together",
    queues: [{ name: "transaction-from" }, { name: "transaction-to" }],
  },
  { id: "error-wrong-key", shows: "A wrong key gives a JMSSecurityException", queues: [] },
  { id: "tls", shows: "A message goes there and back over amqps://localhost, with key name and key" },
  {
    id: "timing",
    shows: "Bodies of 1 KiB are sent and received: 2,000 in transactions of 100, then 200 one at a time",
  },
  {
    id: "restart",
    shows: "A kill and restart keep a durable subscription's messages, and leave no temporary queue",
    topics: [{ name: "restart" }],
  },
];

/** What only Microsoft's library asks for. */
export const microsoftScenarios = [
  { id: "create-on-use", shows: "A missing queue or topic is created when first used", queues: [] },
  { id: "token-credential", shows: "A message goes there and back with a bearer token" },
];
