/** Flipped bits and truncated files: damage is reported, is never delivered, and the rest can be saved. */

import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startHost } from "../../src/host/host.ts";
import { verifyFolder } from "../../src/host/verify/verify.ts";
import { openLmdbStore } from "../../src/store/lmdb-store.ts";
import { temporaryFolder } from "../auth/support.ts";
import { openAmqp } from "../host/support.ts";
import { contents, writes } from "../store/support.ts";
import { runBusway } from "../support/command.ts";
import { seededRandom } from "../support/random.ts";
import { auditFolder, copyOf, HELD, makeSample, takeSaved } from "./damage/sample.ts";
import { figure, seed, sized } from "./support/run.ts";
import { launch, startServer } from "./support/server.ts";
import { receiveAll, sendAll } from "./support/traffic.ts";

const TOTAL = Object.values(HELD).flat().length;
const PAGE_BYTES = 4096;
const OVERFLOW_PAGE = 4;
const dataFile = (folder) => join(folder, "data.mdb");

function flip(folder, position, bit) {
  const bytes = readFileSync(dataFile(folder));
  bytes[position] ^= 1 << bit;
  writeFileSync(dataFile(folder), bytes);
}

/** Most of the file is bodies, so this aims as often at headers, page headers and tree pages. */
function damager(sample, random) {
  const bytes = readFileSync(dataFile(sample));
  const starts = Array.from({ length: bytes.length / PAGE_BYTES }, (_, page) => page * PAGE_BYTES);
  const isTreePage = (start) =>
    bytes.readUInt32LE(start) * PAGE_BYTES === start && bytes[start + 18] < OVERFLOW_PAGE;
  const trees = starts.filter(isTreePage);
  const flipAt = (position) => (folder) => flip(folder, position(), random.below(8));
  return random.weighted.bind(undefined, [
    [2, flipAt(() => random.below(bytes.length))],
    [2, flipAt(() => random.pick([0, PAGE_BYTES]) + random.below(160))],
    [3, flipAt(() => random.pick(trees) + random.below(48))],
    [4, flipAt(() => random.pick(trees) + PAGE_BYTES - 1 - random.below(2000))],
    [1, (folder) => truncateSync(dataFile(folder), random.below(bytes.length))],
  ]);
}

/** Serves the damaged folder as it is. Every message arrives unchanged, or someone is told. */
async function serveDamaged(folder) {
  const run = launch(["--data", folder]);
  const server = await run.ready;
  if (!server) {
    expect(await run.ended).toEqual({ code: 1, signal: null });
    expect(run.log.join("")).toMatch(/damaged/);
    return "refused at the start";
  }
  const connection = await openAmqp(server.port, server.connectionString);
  connection.on("disconnected", () => {});
  let outcome = "served whole";
  for (const [address, ids] of Object.entries(HELD)) {
    const received = [];
    const error = await receiveAll(connection, address, ids.length, received).then(
      () => {},
      (thrown) => thrown,
    );
    expect(received).toEqual(ids.slice(0, error ? received.length : undefined));
    if (error) expect(error.message).toMatch(/damaged/);
    if (error) outcome = "reported to a receiver";
  }
  await sendAll(connection, "bulk", [1], 300_000);
  expect(await server.stop()).toEqual({ code: 0, signal: null });
  return outcome;
}

async function expectSalvaged(folder) {
  const data = temporaryFolder();
  const { isSound, saved } = await verifyFolder(folder, data);
  expect(await verifyFolder(data, undefined)).toMatchObject({ isSound: true });
  await auditFolder(data);
  const host = await startHost({ data, port: 0 });
  const connectionString = host.addresses.connectionStringOf(host.defaultNamespace);
  const taking = takeSaved({ port: host.sharedPorts[0], connectionString }, saved.entities);
  const count = await taking.finally(() => host.close());
  if (isSound) expect(count).toBe(TOTAL);
  for (const { entity, savedMessages, lostMessages } of saved.entities) {
    const held = HELD[entity.toLowerCase()];
    if (held && lostMessages !== null) expect(savedMessages + lostMessages).toBe(held.length);
  }
  rmSync(data, { recursive: true });
  return { isSound, count };
}

test("random damage is never delivered, and verify saves the rest", async () => {
  const sample = await makeSample();
  const nextDamage = damager(sample, seededRandom(seed));
  const trialCount = Number(process.env.BUSWAY_TRIALS ?? sized(300, 4));
  const outcomes = {};
  const savedCounts = [];
  for (let trial = 0; trial < trialCount; trial++) {
    const folder = copyOf(sample);
    nextDamage()(folder);
    const { isSound, count } = await expectSalvaged(folder).catch((error) => {
      if (!/nothing was saved|data.mdb is (empty|truncated)/.test(error.message)) throw error;
      return { isSound: false, count: 0 };
    });
    const outcome = await serveDamaged(folder);
    if (isSound) expect(outcome).toBe("served whole");
    else savedCounts.push(count);
    const kind = `${isSound ? "harmless" : "found by verify"} and ${outcome}`;
    outcomes[kind] = (outcomes[kind] ?? 0) + 1;
    rmSync(folder, { recursive: true });
  }
  const median = savedCounts.sort((left, right) => left - right)[savedCounts.length >> 1];
  figure("damage", `${trialCount} trials: ${JSON.stringify(outcomes)}`);
  figure(
    "damage",
    `saved of ${TOTAL}: ${median} in the median, and none in ${savedCounts.lastIndexOf(0) + 1}`,
  );
});

test("a flipped bit in a header refuses the start, or changes nothing", async () => {
  const folder = temporaryFolder();
  for (const text of ["first", "second", "third"]) {
    const store = await openLmdbStore(folder);
    await (await store.open(1)).commit(writes({ last: text, [text]: text.repeat(1000) }));
    await store.close();
  }
  const bytes = readFileSync(dataFile(folder));
  const positions = [0, PAGE_BYTES].flatMap((start) => Array.from({ length: 160 }, (_, at) => start + at));
  const counts = { refused: 0, harmless: 0 };
  for (const position of positions) {
    for (const bit of sized([0, 1, 2, 3, 4, 5, 6, 7], position % 4 === 0 ? [1] : [])) {
      writeFileSync(dataFile(folder), bytes);
      flip(folder, position, bit);
      const store = await openLmdbStore(folder).catch(
        (error) => void expect(error.message).toMatch(/damaged/),
      );
      counts[store ? "harmless" : "refused"]++;
      if (!store) continue;
      const keyspace = await store.open(1);
      await keyspace.commit(writes({ more: "more".repeat(5000) }));
      const state = { hasRoom: keyspace.room.admits(2 ** 20), ...(await contents(keyspace)) };
      await store.close();
      const expected = {
        hasRoom: true,
        last: "third",
        first: "first".repeat(1000),
        more: "more".repeat(5000),
      };
      expect(state, `bit ${bit} at ${position}`).toMatchObject(expected);
    }
  }
  figure("damage", `header bits: ${JSON.stringify(counts)}`);
});

test("verify names what is lost, changes no data, and its copy serves the rest", async () => {
  const folder = await makeSample();
  const verify = (...args) => runBusway(["verify", "--data", folder, ...args]);
  expect(await verify()).toMatchObject({ code: 0, stdout: expect.stringContaining("is sound") });
  flip(folder, readFileSync(dataFile(folder)).indexOf("<2000><2000>") + 5000, 0);
  const damaged = readFileSync(dataFile(folder));

  expect(await verify()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/busway: A record is damaged/),
  });
  expect(await verify("--save", folder)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/not empty/),
  });
  const data = join(temporaryFolder(), "saved");
  const { saved } = JSON.parse((await verify("--save", data, "--json")).stdout);

  expect(readFileSync(dataFile(folder)).equals(damaged)).toBe(true);
  expect(saved.entities.filter(({ lostMessages }) => lostMessages !== 0)).toEqual([
    { namespace: "busway", entity: "large", savedMessages: 0, lostMessages: 1 },
  ]);
  const server = await startServer(["--data", data]);
  expect((await runBusway(["verify", "--data", data])).stderr).toContain("is in use");
  expect(await takeSaved(server, saved.entities)).toBe(TOTAL - 1);
});

test("messages outlive the loss of their host, namespace, queue and topic", async () => {
  const folder = await makeSample();
  const store = await openLmdbStore(folder);
  const erasing = (...keys) => new Map(keys.map((key) => [key, Buffer.from("damaged")]));
  await (await store.open(0)).commit(erasing("host", "namespace/1"));
  await (await store.open(1)).commit(erasing("m", "e00000002", "e00000004", "n00000004"));
  await store.close();

  expect(await expectSalvaged(folder)).toEqual({ isSound: false, count: TOTAL });
});

test("a large store is verified first after a crash inside it, and not after one kill", async () => {
  const VERIFYING = "Verifying the data first";
  const folder = await makeSample();
  const store = await openLmdbStore(folder);
  const filler = Array.from({ length: 25_000 }, (_, at) => [`${at}`.padStart(8), Buffer.alloc(1900)]);
  await (await store.open(99)).commit(new Map(filler));
  await store.close();
  await (await startServer(["--data", folder])).stop("SIGKILL");
  const afterKill = await startServer(["--data", folder]);
  await afterKill.stop("SIGKILL");
  expect(afterKill.log.join("")).not.toContain(VERIFYING);
  const afterSecondKill = await startServer(["--data", folder]);
  await afterSecondKill.stop();
  expect(afterSecondKill.log.join("")).toContain(VERIFYING);

  // A file that is cut under the running process makes its next read a bus error. Then the file is put back.
  const server = await startServer(["--data", folder]);
  const connection = (await openAmqp(server.port, server.connectionString)).on("disconnected", () => {});
  const whole = readFileSync(dataFile(folder));
  truncateSync(dataFile(folder), 2 * PAGE_BYTES);
  await expect(receiveAll(connection, "bulk", 1)).rejects.toThrow();
  expect((await server.ended).signal).toBe("SIGBUS");
  writeFileSync(dataFile(folder), whole);
  const afterCrash = await startServer(["--data", folder]);
  await afterCrash.stop();
  expect(afterCrash.log.join("")).toContain(VERIFYING);
});
