/** Config and load files, read by the command under a cap on memory and time. */

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { namespace, setting, template, useFiles } from "../templates/support.ts";
import { CAPS, count, MIB } from "./limits/rig.ts";
import { figure, isShort, sized } from "./support/run.ts";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const REFUSAL_CPU_MS_MAX = 4000;
const REPORT_USAGE =
  "data:text/javascript,import{writeSync}from'node:fs';process.on('exit',()=>writeSync(3,JSON.stringify(process.resourceUsage())))";
const SETTING = template([
  namespace("shop"),
  setting("scale", "shop", { minimum: "1", maximum: "4", default: "1" }),
]);
const MINUTES_A_DAY = 1440;

function run(args) {
  const [command, ...rest] = [
    ...CAPS.wrapper,
    process.execPath,
    ...CAPS.nodeFlags,
    "--import",
    REPORT_USAGE,
    MAIN,
    ...args,
  ];
  const { status, stderr, output } = spawnSync(command, rest, {
    stdio: Array(4).fill("pipe"),
    encoding: "utf8",
    timeout: 120_000,
  });
  expect(output[3], stderr).not.toBe("");
  const { userCPUTime, systemCPUTime } = JSON.parse(output[3]);
  return { status, stderr, cpuMs: Math.round((userCPUTime + systemCPUTime) / 1000) };
}

function asLoad(content) {
  const { write } = useFiles();
  return run([
    "autoscale",
    "simulate",
    write("main.json", SETTING),
    "--load",
    write("load", content),
    "--unit-capacity",
    "2000",
  ]);
}
const asConfig = (content) =>
  run(["serve", "--memory", "--port", "0", "--config", useFiles().write("Config.json", content)]);

const EXCESSES = [
  ["a config file 8 million levels deep", () => asConfig("[".repeat(8e6)), /64 levels/],
  ["a config file of 17 MiB", () => asConfig(" ".repeat(17 * MIB)), /16 MiB/],
  ["a config file of 5 million values", () => asConfig(`[${"{},".repeat(5e6)}{}]`), /1,000,000 values/],
  ["a config file with a fault on line 16 million", () => asConfig(`${"\n".repeat(16e6)}?`), /:16000001:1/],
  ["a load of 129 MiB", () => asLoad("1".repeat(129 * MIB)), /128 MiB/],
  ["a load 100 million levels deep", () => asLoad(`{"a":${"[".repeat(1e8)}`), /128 levels/],
  ["a load of 40 million values", () => asLoad(`[${"{},".repeat(4e7)}{}]`), /10,000,000 values/],
  ["a load of 50 million faults", () => asLoad(`{${"? ".repeat(5e7)}`), /load:1:2/],
  ["a load with a row of 100 MiB", () => asLoad(`time,requests\n${"1,".repeat(50 * MIB)}`), /row/],
];

test.each(EXCESSES.slice(0, sized(Infinity, 1)))("%s", (name, read, words) => {
  const { status, stderr, cpuMs } = read();
  figure("limits", `${name}: ${cpuMs} ms of processor`);
  expect([status, stderr]).toEqual([1, expect.stringMatching(words)]);
  expect(cpuMs).toBeLessThan(REFUSAL_CPU_MS_MAX);
});

test.skipIf(isShort)("ten times the load takes no more than ten times as long", () => {
  const [usualMs, largeMs] = [30, 300].map((days) => {
    const rows = count(
      days * MINUTES_A_DAY,
      (at) => `${new Date(Date.UTC(2030, 0, 1, 0, at)).toISOString()},${at % 5000}\n`,
    );
    const { status, stderr, cpuMs } = asLoad(`time,requests\n${rows.join("")}`);
    expect(status, stderr).toBe(0);
    figure("limits", `${days} days of load, simulated: ${cpuMs} ms of processor`);
    return cpuMs;
  });
  expect(largeMs).toBeLessThan(10 * usualMs);
});
