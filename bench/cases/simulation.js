/** A year of minutes through `busway autoscale simulate`: the replay alone, and the whole command. */

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { several } from "../harness/entities.js";
import { figure, goals, reading } from "../harness/figures.js";
import { MINUTE_MS, MINUTES_A_YEAR, START_MS, weeklyProfiles } from "./autoscale.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const ROUNDS = 3;
const UNIT_CAPACITY = 1000;

/** A daily wave with noise, which crosses several sizes each day. */
function csvOf(minuteCount) {
  const rows = several(minuteCount, (minute) => {
    const load = 3000 + 2700 * Math.sin((2 * Math.PI * minute) / 1440) + ((minute * 7919) % 601);
    return `${new Date(START_MS + minute * MINUTE_MS).toISOString().replace(".000", "")},${load.toFixed(1)}`;
  });
  return ["timestamp,messages", ...rows].join("\n");
}

function timed(actionsOf) {
  return several(ROUNDS, () => {
    const startMs = performance.now();
    if (actionsOf().length === 0) throw new Error("The simulation never scaled.");
    return performance.now() - startMs;
  });
}

async function measure(folder, minuteCount) {
  const { readLoad } = await import("../../dist/autoscale/loads/read-load.js");
  const { readSettingResource } = await import("../../dist/autoscale/setting/read-setting.js");
  const { contenderOf, simulate } = await import("../../dist/autoscale/simulate/simulate.js");
  const [settingFile, loadFile] = [join(folder, "setting.json"), join(folder, "load.csv")];
  const setting = { profiles: weeklyProfiles(2, 2, "PT10M") };
  writeFileSync(settingFile, JSON.stringify(setting));
  writeFileSync(loadFile, csvOf(minuteCount));

  const flags = ["--load", loadFile, "--unit-capacity", `${UNIT_CAPACITY}`, "--json"];
  const args = [MAIN, "autoscale", "simulate", settingFile, ...flags];
  const commandMs = timed(
    () => JSON.parse(execFileSync(process.execPath, args, { maxBuffer: 2 ** 28 })).actions,
  );

  const assembled = await readLoad(loadFile, { unitCapacity: UNIT_CAPACITY });
  const replayMs = timed(() => {
    const contender = contenderOf("bench", readSettingResource(setting), assembled.load, {});
    return simulate(assembled, [contender], 1).simulation.outcomes[0].actions;
  });
  return { commandMs, replayMs };
}

export const simulation = {
  name: "simulation",
  summary: "A year of minutes simulated",
  table: "Autoscale",
  async run(bench) {
    const minuteCount = bench.scaled(MINUTES_A_YEAR, 1440);
    const folder = mkdtempSync(join(tmpdir(), "busway-bench-"));
    const { commandMs, replayMs } = await measure(folder, minuteCount).finally(() =>
      rmSync(folder, { recursive: true }),
    );
    const minutes = `${minuteCount.toLocaleString("en-US")} minutes`;
    const figureOf = (label, roundsMs) =>
      figure({ label, unit: "ms", measured: reading(roundsMs), goal: goals.under(1000) });
    return [
      figureOf(`Simulating ${minutes}, with each action's reason`, replayMs),
      figureOf("The same as a command, from its launch and a CSV file", commandMs),
    ];
  },
};
