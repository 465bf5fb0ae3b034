import { join } from "node:path";
import { mavenProject } from "../jvm/maven.js";
import { scenarios } from "../scenarios.js";

/** What the other SDKs do not offer, or do in another way. */
const ownScenarios = [
  {
    id: "amqp-bodies",
    shows: "Value and sequence bodies, delivery annotations and footers arrive unchanged",
  },
  {
    id: "processor-failure",
    shows: "A handler that throws has its message abandoned, then dead-lettered",
    queues: [{ name: "processor-failure", maxDeliveryCount: 3 }],
  },
  { id: "reactive", shows: "The asynchronous receiver completes a prefetched stream of 500 in order" },
  {
    id: "deferred-settlements",
    shows: "Deferred messages are renewed, abandoned, deferred and dead-lettered",
  },
  {
    id: "session-defer",
    shows: "A session's messages are peeked, deferred and received by number",
    queues: [{ name: "session-defer", requiresSession: true }],
  },
  {
    id: "session-rolling",
    shows: "A processor of one session at a time outlasts an empty queue, and moves on from idle sessions",
    queues: [{ name: "session-rolling", requiresSession: true }],
  },
  {
    id: "error-session-lock-lost",
    shows: "Using an expired session lock gives the SDK's error, and the message returns",
    queues: [{ name: "error-session-lock-lost", requiresSession: true, lockDuration: "PT5S" }],
  },
  {
    id: "transaction-settlements",
    shows: "Dead-lettering, deferral, abandonment and scheduling wait for the commit",
  },
  {
    id: "administration-rules",
    shows: "Rules keep their parameters, and entities their keys and forwarding",
    queues: [],
  },
];

export default ({ cache, checkout }) => {
  const { steps, driver, example } = mavenProject(import.meta.dirname, cache);
  return {
    ...steps,
    drivers: [{ name: "java", command: driver, scenarios: [...scenarios, ...ownScenarios] }],
    example: { command: example, cwd: join(checkout, "examples/java") },
  };
};
