/** The test kit: how soon a test can begin, that tests leave nothing behind, and what it costs when off. */

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { contender, rateFigure } from "../harness/contenders.js";
import { queue } from "../harness/entities.js";
import { counted, figure, goals, median, reading } from "../harness/figures.js";
import { profiledPercent } from "../harness/profile.js";

const TABLE = "Test kit";
const SOURCES = { object: "an object", config: "a Config.json", template: "a template with autoscale" };
const ENTITIES = { queues: [queue("work")] };
const LOAD = { target: "work" };
const KIT_FILE = /^(broker\/testing|api\/kit|api\/amqp\/faults)\//;

async function measure(bench, name, count) {
  const args = ["--expose-gc", join(import.meta.dirname, "kit-process.js"), name, String(count)];
  const env = { ...process.env, BUSWAY_HOME: join(bench.folder, "kit-home") };
  return JSON.parse((await promisify(execFile)(process.execPath, args, { env })).stdout);
}

export const kitSpeed = {
  name: "kit-speed",
  summary: "startBusway() once it is imported, a new namespace, and a week on the manual clock",
  table: TABLE,
  async run(bench) {
    // This makes the user's certificate authority, which happens once on a machine.
    const { startMs: firstMs } = await measure(bench, "speed", 1);
    const runs = [];
    for (let round = 0; round < bench.settings.rounds; round++) {
      runs.push(await measure(bench, "speed", bench.scaled(100)));
    }
    const time = (label, max, msOf) =>
      figure({ label, unit: "ms", measured: reading(runs.map(msOf)), goal: max && goals.under(max) });
    return [
      figure({
        label: "startBusway(), first start ever",
        unit: "ms",
        measured: reading([firstMs]),
        goal: goals.under(50),
      }),
      time("startBusway(), in a new process", 50, (run) => run.startMs),
      ...Object.entries(SOURCES).map(([name, source]) =>
        time(`A new namespace, from ${source}`, 5, (run) => median(run[name])),
      ),
      time("Advancing a week on a namespace that has gone idle", 100, (run) => run.weekMs),
      time("The same with autoscale enabled", 100, (run) => run.autoscaledWeekMs),
      time("Deleting that namespace, which first stores the week's runs", undefined, (run) => run.catchUpMs),
    ];
  },
};

export const kitMemory = {
  name: "kit-memory",
  summary: "Memory as 1,000 namespaces are made, used by the SDK and deleted, three times over",
  table: TABLE,
  async run(bench) {
    const count = bench.scaled(1000);
    const held = await measure(bench, "memory", count);
    return [
      figure({
        label: `Heap and buffers, less compiled code, after ${counted(count, "namespace")}`,
        unit: "MiB",
        measured: reading([held[1].dataMib]),
        reference: reading([held[0].dataMib], "before, once warm"),
        goal: goals.excessUnder(0.5),
      }),
      ...[1, 2, 3].map((round) =>
        figure({
          label: `Heap and buffers, with compiled code, after ${counted(round * count, "namespace")}`,
          unit: "MiB",
          measured: reading([held[round].allMib]),
          reference: reading([held[round - 1].allMib], `${counted(count, "namespace")} earlier`),
          goal: round === 3 ? goals.excessUnder(0.5) : undefined,
        }),
      ),
    ];
  },
};

export const kitCost = {
  name: "kit-cost",
  summary: "What faults and tracing cost a message, when off and when on",
  table: TABLE,
  async run(bench) {
    const percentWith = (flags) =>
      profiledPercent(bench, { entities: ENTITIES, flags, options: LOAD, files: KIT_FILE });
    const [offPercent, onPercent] = [await percentWith([]), await percentWith(["--faults", "--trace"])];
    if (onPercent === 0) throw new Error("The profile cannot tell the test kit's code.");
    const contenders = [];
    for (const flag of ["", "--faults", "--trace"]) {
      const flags = flag ? ["--throttle", flag] : [];
      contenders.push(contender(flag || "both off", await bench.startBusway(ENTITIES, flags), LOAD));
    }
    const [off, ...on] = await bench.takeTurns(contenders);
    return [
      figure({
        label: "Time in faults and tracing, when off",
        unit: "%",
        measured: reading([offPercent]),
        reference: reading([onPercent], "when on"),
        goal: goals.under(0.1),
      }),
      ...on.map((one) =>
        rateFigure({ label: `1 KiB messages with ${one.name}`, contender: one, rivals: [off] }),
      ),
    ];
  },
};
