/** The ways beside a plain queue over plain TCP, each against that. Messages are 1 KiB. */

import { contender, rateFigure } from "../harness/contenders.js";
import { queue, topic } from "../harness/entities.js";

const SUBSCRIPTION = "topic/Subscriptions/only";

function doorCase(name, label, options) {
  return {
    name,
    summary: `${label}, against a plain queue`,
    table: "Against a plain queue",
    async run(bench) {
      const busway = await bench.startBusway({
        queues: [queue("plain"), queue("sessions", { RequiresSession: true })],
        topics: [topic("topic", [{ Name: "only" }])],
      });
      const plainLoad = { target: "plain", connections: options.connections ?? 1 };
      const [measured, plain] = await bench.takeTurns([
        contender(label, busway, { ...plainLoad, ...options }),
        contender("a plain queue", busway, plainLoad),
      ]);
      return [rateFigure({ label, contender: measured, rivals: [plain], atLeast: 0.7 })];
    },
  };
}

const sessions = (count) => ({ target: "sessions", connections: count, sessions: count, ownSession: 1 });

export const doorCases = [
  doorCase("tls", "TLS", { tls: 1 }),
  doorCase("one-session", "One session", sessions(1)),
  doorCase("16-sessions", "16 sessions, each with a sender and a receiver", sessions(16)),
  doorCase("one-subscription", "A topic with one subscription", { target: "topic", source: SUBSCRIPTION }),
];
