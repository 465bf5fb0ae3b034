/** Topics: fan-out, and the cost of many rules of which one matches. Messages are 1 KiB. */

import assert from "node:assert/strict";
import { contender, rabbitmqContenders, rateFigure } from "../harness/contenders.js";
import { several, topic } from "../harness/entities.js";
import { counted } from "../harness/figures.js";
import { load } from "../harness/generator.js";

const TABLE = "Topics";
const TOPIC = "topic";
const CORRELATION_RULES_PER_SUBSCRIPTION = 100;

const subscriptionName = (index) => `subscription${index}`;
const subscriptionPath = (index) => `${TOPIC}/Subscriptions/${subscriptionName(index)}`;

/** Takes each subscription's filters, or undefined for the default rule. */
function startWithTopic(bench, filterLists) {
  const subscriptions = filterLists.map((filters, index) => ({
    Name: subscriptionName(index),
    Rules: filters?.map((filter, position) => ({ Name: `rule${position}`, Properties: filter })),
  }));
  return bench.startBusway({ topics: [topic(TOPIC, subscriptions)] });
}

/** The matching subscription is always the last, so the first must get nothing. */
async function checkFilteredOut(busway, matchingIndex) {
  if (matchingIndex === 0) return;
  const receiver = busway.client.createReceiver(TOPIC, subscriptionName(0));
  assert.equal((await receiver.peekMessages(1)).length, 0, "A rule matched that should not have.");
}

async function fanOutFigure(bench, copies, atLeast) {
  const rabbitmq = await rabbitmqContenders(bench, (type) => ({
    target: `/exchanges/${type}-fanout${copies}`,
    source: `/queues/${type}{}`,
    copies,
  }));
  const broker = await startWithTopic(bench, Array(copies).fill(undefined));
  const busway = contender("Busway", broker, { target: TOPIC, source: subscriptionPath("{}"), copies });
  const [measured, ...rivals] = await bench.takeTurns([busway, ...rabbitmq]);
  const label = `Deliveries, fanned out to ${counted(copies, "subscription")}`;
  return rateFigure({ label, contender: measured, rivals, atLeast });
}

export const fanOut = {
  name: "fan-out",
  summary: "10 subscriptions, against a fanout exchange",
  table: TABLE,
  run: async (bench) => [await fanOutFigure(bench, 10, 5), await fanOutFigure(bench, 1)],
};

/** Only the sends are timed; the messages are then received, to check them. */
async function correlationContender(bench, ruleCount) {
  const subscriptionCount = Math.ceil(ruleCount / CORRELATION_RULES_PER_SUBSCRIPTION);
  const filterLists = several(subscriptionCount, () => []);
  for (let rule = 0; rule < ruleCount; rule++) {
    filterLists[Math.floor(rule / CORRELATION_RULES_PER_SUBSCRIPTION)].push({
      FilterType: "Correlation",
      CorrelationFilter: { Properties: { customer: `customer${rule}` } },
    });
  }
  const busway = await startWithTopic(bench, filterLists);
  const sends = { mode: "send", target: TOPIC, properties: `customer=customer${ruleCount - 1}` };
  const matching = subscriptionCount - 1;
  return {
    ...contender(counted(ruleCount, "correlation rule"), busway, sends),
    async verify({ sent, seed }) {
      await load(busway, { mode: "receive", source: subscriptionPath(matching), count: sent, seed });
      await checkFilteredOut(busway, matching);
    },
  };
}

export const correlationRules = {
  name: "correlation-rules",
  summary: "10,000 correlation rules with one matching, against one rule",
  table: TABLE,
  async run(bench) {
    const [full, tenth, single] = await bench.takeTurns([
      await correlationContender(bench, bench.scaled(10_000)),
      await correlationContender(bench, bench.scaled(1000)),
      await correlationContender(bench, 1),
    ]);
    const figureOf = (each, atLeast) =>
      rateFigure({
        label: `Sends with ${each.name}, one matching`,
        contender: each,
        rivals: [single],
        atLeast,
      });
    return [figureOf(full, 0.5), figureOf(tenth)];
  },
};

/** Rules that differ by an equality can be looked up. Those that differ by a range are the harder case. */
const SQL_SHAPES = {
  equality: (index) => `region = 'region${index}' AND amount > 0`,
  range: (index) => `amount > ${index * 10} AND amount <= ${index * 10 + 10}`,
};

const propertiesMatching = (index) => `region=region${index},amount=${index * 10 + 5}`;

async function sqlContender(bench, { shape, ruleCount }) {
  const filterLists = several(ruleCount, (index) => [
    { FilterType: "Sql", SqlFilter: { SqlExpression: SQL_SHAPES[shape](index) } },
  ]);
  const busway = await startWithTopic(bench, filterLists);
  const matching = ruleCount - 1;
  const flow = {
    target: TOPIC,
    source: subscriptionPath(matching),
    properties: propertiesMatching(matching),
  };
  return {
    ...contender(`${ruleCount} SQL rules on ${shape}`, busway, flow),
    verify: () => checkFilteredOut(busway, matching),
  };
}

export const sqlRules = {
  name: "sql-rules",
  summary: "100 SQL rules with one matching, against RabbitMQ's plain queue",
  table: TABLE,
  async run(bench) {
    const rows = Object.keys(SQL_SHAPES).flatMap((shape) => [
      { shape, ruleCount: 100, atLeast: 1.5 },
      { shape, ruleCount: 10 },
    ]);
    const rabbitmq = await rabbitmqContenders(bench, (type) => ({ target: `/queues/${type}0` }));
    const busways = [];
    for (const row of rows) busways.push(await sqlContender(bench, row));

    const measured = await bench.takeTurns([...busways, ...rabbitmq]);
    const rivals = measured.slice(rows.length);
    return rows.map(({ atLeast }, index) => {
      const label = `Sent and received with ${measured[index].name}, one matching`;
      return rateFigure({ label, contender: measured[index], rivals, atLeast });
    });
  },
};
