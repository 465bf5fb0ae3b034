/** Mixed load with clients coming and going. What the process holds must stay level. */

import { once, setMaxListeners } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { temporaryFolder } from "../auth/support.ts";
import { openAmqp } from "../host/support.ts";
import { seededRandom } from "../support/random.ts";
import { createEntities, visits } from "./soak/visits.ts";
import { figure, seed, sized } from "./support/run.ts";
import { startServer } from "./support/server.ts";

const DURATION_MS = 60_000 * Number(process.env.BUSWAY_SOAK_MINUTES ?? sized(30, 0.1));
const SAMPLE_COUNT = sized(60, 6);
const MIB = 2 ** 20;

/** Each kind of visit comes again about this many seconds after its last one ended. */
const PAUSE_SECONDS = { wave: 60, namespace: 15, large: 10, entity: 5, bulk: 1.5, links: 1 };
const USUAL_PAUSE_SECONDS = 3;

/** How far the last third's median may lie above the middle third's. The first third is the warm-up. */
const GROWTH_MAX = {
  residentBytes: 16 * MIB,
  heapBytes: 2 * MIB,
  bufferBytes: 2 * MIB,
  diskBytes: 4 * MIB,
  descriptors: 3,
  handles: 3,
};
/** Less than this is all warm-up for the compiler, the caches and the data file. */
const LEVEL_AFTER_MS = 15 * 60_000;

const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];
const shown = (name, value) => (name.endsWith("Bytes") ? `${(value / MIB).toFixed(1)} MiB` : value);

test.runIf(process.platform === "linux")("memory, handles and disk stay level", { timeout: 0 }, async () => {
  const folder = temporaryFolder();
  const nodeFlags = ["--expose-gc", "--import", join(import.meta.dirname, "soak/probe.js")];
  const server = await startServer(["--data", folder], { nodeFlags });
  await createEntities(server);
  server.lasting = await openAmqp(server.port, server.connectionString);

  async function sample() {
    process.kill(server.pid, "SIGUSR2");
    const [line] = await once(server.output, "line");
    return { ...JSON.parse(line), diskBytes: statSync(join(folder, "data.mdb")).size };
  }

  const random = seededRandom(seed);
  // Some descriptors are opened on first use, and kept.
  for (const visit of Object.values(visits)) await visit(server, random);
  // Two kinds of visit share this client, which keeps a connection for each that it needed at once.
  await Promise.all([server.admin.getQueue("bulk"), server.admin.getQueue("bulk")]);
  const before = await sample();

  const totals = { visits: 0, messages: 0 };
  const failures = [];
  const signal = AbortSignal.timeout(DURATION_MS);
  setMaxListeners(Object.keys(visits).length, signal);
  async function keepVisiting([kind, visit]) {
    const pauseMs = 1000 * (PAUSE_SECONDS[kind] ?? USUAL_PAUSE_SECONDS);
    while (!signal.aborted) {
      const count = await visit(server, random).catch((error) => failures.push(`${kind}: ${error.stack}`));
      totals.visits++;
      totals.messages += count;
      await sleep(random.below(2 * pauseMs), undefined, { signal }).catch(() => {});
    }
  }

  const visiting = Promise.all(Object.entries(visits).map(keepVisiting));
  const samples = [];
  while (samples.length < SAMPLE_COUNT) {
    await sleep(DURATION_MS / SAMPLE_COUNT);
    samples.push(await sample());
    if (process.env.BUSWAY_SOAK_TRACE) console.log(JSON.stringify(samples.at(-1)), failures.at(-1) ?? "");
    expect(failures).toEqual([]);
  }
  await visiting;

  figure("soak", `${DURATION_MS / 60_000} minutes, ${totals.visits} visits, ${totals.messages} messages`);
  const third = SAMPLE_COUNT / 3;
  for (const [name, growthMax] of Object.entries(GROWTH_MAX)) {
    const values = samples.map((one) => one[name]);
    const [middle, last] = [median(values.slice(third, 2 * third)), median(values.slice(2 * third))];
    figure("soak", `${name} ${shown(name, middle)}, then ${shown(name, last)}`);
    if (DURATION_MS >= LEVEL_AFTER_MS) expect.soft(last - middle, name).toBeLessThanOrEqual(growthMax);
  }
  expect(failures).toEqual([]);
  expect(totals.messages).toBeGreaterThan(0);
  const countDescriptors = async () => (await sample()).descriptors;
  await expect.poll(countDescriptors, { interval: 500 }).toBeLessThanOrEqual(before.descriptors);
  expect(server.log.filter((line) => line.includes('"level":"error"'))).toEqual([]);
  expect(await server.stop()).toEqual({ code: 0, signal: null });
});
