/** Durable messages a second through queues, sent and received at once. */

import { contender, rabbitmqContenders, rateFigure } from "../harness/contenders.js";
import { queue, several } from "../harness/entities.js";

const ARTEMIS_MULTIPLE = 2;
const FOUR_QUEUES = { connections: 4, queues: 4 };

/** Name, label, the multiple of RabbitMQ's rate to reach, and the load. */
const ROWS = [
  ["1kib", "1 KiB messages", 5, { size: 1024 }],
  ["100b", "100 B messages", 5, { size: 100 }],
  ["500b", "500 B messages on 4 queues", 4, { size: 500, ...FOUR_QUEUES }],
  ["4kb", "4 KB messages on 4 queues", 4, { size: 4000, ...FOUR_QUEUES }],
  ["32-senders", "32 senders with one in flight each, one queue", 3, { connections: 32, window: 1 }],
  [
    "32-queues",
    "32 senders with one in flight each, 32 queues",
    3,
    { connections: 32, queues: 32, window: 1 },
  ],
  ["one-at-a-time", "One message at a time", 1.5, { window: 1 }],
  ["64kib", "64 KiB messages", 1.3, { size: 65_536 }],
];

/** Busway first, then RabbitMQ's types of queue, all under the same load. */
export async function queueContenders(bench, options = {}) {
  const rivals = await rabbitmqContenders(bench, (type) => ({ target: `/queues/${type}{}`, ...options }));
  const queues = several(options.queues ?? 1, (index) => queue(`queue${index}`));
  const busway = await bench.startBusway({ queues });
  return [contender("Busway", busway, { target: "queue{}", ...options }), ...rivals];
}

async function artemisContenders(bench, options) {
  if (!bench.settings.peer) return [];
  return [contender("Artemis", await bench.artemis(), { target: "queue{}", ...options })];
}

export const rateCases = ROWS.map(([name, label, atLeast, options]) => ({
  name,
  summary: label,
  table: "Messages a second through queues",
  async run(bench) {
    const artemis = await artemisContenders(bench, options);
    const measured = await bench.takeTurns([...(await queueContenders(bench, options)), ...artemis]);
    const [busway, ...rabbitmq] = measured.slice(0, measured.length - artemis.length);
    const against = (rivals, atLeast) => rateFigure({ label, contender: busway, rivals, atLeast });
    const againstArtemis = measured
      .slice(1 + rabbitmq.length)
      .map((each) => against([each], ARTEMIS_MULTIPLE));
    return [against(rabbitmq, atLeast), ...againstArtemis];
  },
}));
