/** A backlog of a million 1 KiB messages: what it costs, and whether its space is used again. */

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { contender, nextSeed, rateOf } from "../harness/contenders.js";
import { queue, several } from "../harness/entities.js";
import { figure, formatNumber, goals, highest, reading } from "../harness/figures.js";
import { load } from "../harness/generator.js";
import { peekAll } from "../harness/peek.js";

const TABLE = "A backlog";
const QUEUE = "backlog";
// The longest lock, so that the messages left unsettled are not delivered again during the case.
const ENTITIES = { queues: [queue(QUEUE, { LockDuration: "PT5M" })] };
const STRAGGLER_EVERY = 1000;
const MEMORY_SAMPLE_MS = 20;

const backlogCount = (bench) => bench.scaled(1000) * STRAGGLER_EVERY;

/** The options to send a set of messages, and later to receive that same set. */
const newMessages = (count) => ({ target: QUEUE, count, seed: nextSeed(), limit: 240 });

async function loadWatchingMemory(busway, options) {
  const result = load(busway, options);
  let peakMib = 0;
  let run;
  while (!run) {
    run = await Promise.race([result, sleep(MEMORY_SAMPLE_MS)]);
    peakMib = Math.max(peakMib, busway.process.memoryMib("RssAnon"));
  }
  return { rate: run.rate, peakMib };
}

async function fillRestartAndDrain(bench, count) {
  const busway = await bench.startBusway(ENTITIES);
  const messages = newMessages(count);
  const emptyRestartMs = await busway.start();
  const fill = await loadWatchingMemory(busway, { ...messages, mode: "send" });
  const restartMs = await busway.start();
  const drain = await loadWatchingMemory(busway, { ...messages, mode: "receive" });
  await busway.remove();
  return { emptyRestartMs, fill, restartMs, drain };
}

export const backlog = {
  name: "backlog",
  summary: "A million 1 KiB messages: memory, restart and drain",
  table: TABLE,
  async run(bench) {
    const count = backlogCount(bench);
    const rounds = [];
    while (rounds.length < bench.settings.rounds) rounds.push(await fillRestartAndDrain(bench, count));
    const unburdened = contender("no backlog", await bench.startBusway(ENTITIES), { target: QUEUE });
    const [fullSpeed] = await bench.takeTurns([unburdened]);

    const messages = `${formatNumber(count)} messages of 1 KiB`;
    const over = (pick, of) => reading(rounds.map(pick), of);
    const peakFigure = (label, phase) => {
      const measured = highest(rounds.map((round) => round[phase].peakMib));
      return figure({ label, unit: "MiB", measured, goal: goals.under(250) });
    };
    return [
      figure({ label: `Filling with ${messages}`, unit: "/s", measured: over((round) => round.fill.rate) }),
      peakFigure("Highest `RssAnon` while filling", "fill"),
      figure({
        label: "Restart, from launch until a send works",
        unit: "ms",
        measured: over((round) => round.restartMs),
        reference: over((round) => round.emptyRestartMs, "empty"),
        goal: goals.excessUnder(200),
      }),
      figure({
        label: "Draining after the restart",
        unit: "/s",
        measured: over((round) => round.drain.rate),
        reference: rateOf(fullSpeed, "sent and received with no backlog"),
        goal: goals.ratioAtLeast(1),
      }),
      peakFigure("Highest `RssAnon` while draining", "drain"),
    ];
  },
};

/** Space must not have been won by losing the messages that were left. */
async function checkStragglers(busway, count) {
  const expected = several(count / STRAGGLER_EVERY, (index) => (index + 1) * STRAGGLER_EVERY);
  const left = await peekAll(busway.client.createReceiver(QUEUE), { expectedCount: expected.length });
  // The generator writes each message's number, from 0, after its lane.
  const found = left.map(({ body }) => body.readUInt32LE(4) + 1);
  assert.deepEqual(found, expected, "The messages left unsettled are not what the queue holds.");
}

export const spaceReuse = {
  name: "space-reuse",
  summary: "The same, drained but for every thousandth message and filled again",
  table: TABLE,
  async run(bench) {
    const count = backlogCount(bench);
    const busway = await bench.startBusway(ENTITIES);
    const emptyMib = busway.dataMib();
    const [first, second] = [newMessages(count), newMessages(count)];

    await load(busway, { ...first, mode: "send" });
    const filledMib = busway.dataMib() - emptyMib;
    await load(busway, { ...first, mode: "receive", skipEvery: STRAGGLER_EVERY });
    await busway.process.untilQuiet();
    await load(busway, { ...second, mode: "send" });
    const refilledMib = busway.dataMib() - emptyMib;

    await load(busway, { ...second, mode: "receive" });
    await checkStragglers(busway, count);
    return [
      figure({
        label: "Data added after a drain that leaves every thousandth message, and a second fill",
        unit: "MiB",
        measured: reading([refilledMib]),
        reference: reading([filledMib], "after the first fill"),
        // Without reuse it would be 2.
        goal: goals.ratioAtMost(1.1),
      }),
    ];
  },
};
