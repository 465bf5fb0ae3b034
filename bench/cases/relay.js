/** Relay against a plain `ws` proxy, and what its connections cost. */

import { once } from "node:events";
import { rateOf } from "../harness/contenders.js";
import {
  counted,
  figure,
  formatNumber,
  goals,
  highest,
  median,
  percentile,
  reading,
} from "../harness/figures.js";
import { flood } from "../harness/frame-load.js";
import { MIB } from "../harness/machine.js";
import { directRoute, proxyRoute, relayRoute } from "../harness/relay-routes.js";

const TABLE = "Relay";
const SIZES = { "100 B": 100, "1 KiB": 1024, "64 KiB": 64 * 1024 };
const AT_ONCE = 50;

const throughput = {
  name: "relay-throughput",
  summary: "one relayed WebSocket under full load, against a plain ws proxy",
  table: TABLE,
  async run(bench) {
    const routes = [await relayRoute(bench), await proxyRoute(bench)];
    const figures = [];
    for (const [label, size] of Object.entries(SIZES)) {
      const contenders = routes.map((route) => ({
        name: route.name,
        broker: route,
        measure: async (runMs) => flood(await route.join(), size, runMs),
      }));
      const [relay, proxy] = await bench.takeTurns(contenders);
      const [measured, reference] = [rateOf(relay), rateOf(proxy, proxy.name)];
      figures.push(
        figure({
          label: `Messages of ${label}`,
          unit: "/s",
          measured,
          reference,
          goal: goals.ratioAtLeast(1),
        }),
      );
    }
    await routes[1].process.stop();
    return figures;
  },
};

async function roundTripsMs(route, count) {
  const { sender, receiver } = await route.join();
  receiver.on("message", (data) => receiver.send(data));
  const times = [];
  while (times.length < count) {
    const startMs = performance.now();
    sender.send(Buffer.alloc(100));
    await once(sender, "message");
    times.push(performance.now() - startMs);
  }
  for (const socket of [sender, receiver]) socket.terminate();
  return times;
}

const roundTrip = {
  name: "relay-round-trip",
  summary: "an echo of 100 bytes through Relay, against the same without it",
  table: TABLE,
  async run(bench) {
    const route = await relayRoute(bench);
    const count = bench.scaled(5000, 100);
    const [relayed, direct] = [[], []];
    // A warm-up, as every rate has.
    for (const each of [directRoute, route]) await roundTripsMs(each, count);
    for (let round = 0; round < bench.settings.rounds; round++) {
      direct.push(await roundTripsMs(directRoute, count));
      relayed.push(await roundTripsMs(route, count));
    }
    const summaries = { median, p99: (times) => percentile(times, 0.99) };
    return Object.entries(summaries).map(([name, summarize]) =>
      figure({
        label: `Round trip, ${name}`,
        unit: "ms",
        measured: reading(relayed.map(summarize)),
        reference: reading(direct.map(summarize), "direct"),
        goal: goals.excessUnder(1),
      }),
    );
  },
};

async function residentMib(route) {
  await route.process.untilQuiet();
  return route.process.memoryMib("VmRSS");
}

async function useOnce(route) {
  const pair = await route.join();
  pair.receiver.on("message", (data) => pair.receiver.send(data));
  pair.sender.send("hello");
  await once(pair.sender, "message");
  return pair;
}

const manyConnections = {
  name: "relay-connections",
  summary: "5,000 relayed connections that have each carried a message both ways: the whole server's memory",
  table: TABLE,
  async run(bench) {
    const count = bench.scaled(5000, AT_ONCE);
    const [idle, full] = [[], []];
    for (let round = 0; round < bench.settings.rounds; round++) {
      // The listener counts too.
      const route = await relayRoute(bench, { connectionQuota: count + 1 });
      idle.push(await residentMib(route));
      const pairs = [];
      while (pairs.length < count)
        pairs.push(...(await Promise.all(Array.from({ length: AT_ONCE }, () => useOnce(route)))));
      full.push(await residentMib(route));
      for (const { sender } of pairs) sender.terminate();
      await bench.endCase();
    }
    const measured = highest(full, counted(count, "connection"));
    return [
      figure({
        label: "Resident memory",
        unit: "MiB",
        measured,
        reference: reading(idle, "idle"),
        goal: goals.under(200),
      }),
    ];
  },
};

const slowReader = {
  name: "relay-slow-reader",
  summary: "a sender at full speed to a listener that has stopped reading: the server's memory",
  table: TABLE,
  async run(bench) {
    const route = await relayRoute(bench);
    const pair = await useOnce(route);
    const beforeMib = await residentMib(route);
    let [stalledMib, takenMib] = [0, 0];
    pair.receiver.pause();
    await flood(pair, 64 * 1024, Math.round(bench.settings.seconds * 2000), async (sentBytes) => {
      [stalledMib, takenMib] = [await residentMib(route), sentBytes / MIB];
      pair.receiver.resume();
    });
    return [
      figure({
        label: "Memory with a stalled reader",
        unit: "MiB",
        measured: reading([stalledMib]),
        reference: reading([beforeMib], "before"),
        goal: goals.excessUnder(16),
        note: `The sender was stopped after ${formatNumber(takenMib)} MiB, all of which then arrived.`,
      }),
    ];
  },
};

export const relayCases = [throughput, roundTrip, manyConnections, slowReader];
