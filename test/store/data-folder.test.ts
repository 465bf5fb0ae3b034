import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sealRecord } from "../../src/store/checksum.ts";
import { openLmdbStore } from "../../src/store/lmdb-store.ts";
import { loadLmdb } from "../../src/store/native.ts";
import { recordingLog } from "../auth/support.ts";
import { contents, EVERYTHING, newFolderPath, useLmdbStore, writes } from "./support.ts";

const hasModes = process.platform !== "win32";

async function commitAndClose(folder, ...commits) {
  const store = await openLmdbStore(folder);
  const keyspace = await store.open(1);
  await Promise.all(commits.map((commit) => keyspace.commit(commit)));
  await store.close();
  return folder;
}

const usedFolder = () => commitAndClose(newFolderPath(), writes({ a: "1" }));
const reopened = async (folder) => (await useLmdbStore(folder)).open(1);
const modeOf = (...path) => (fs.statSync(join(...path)).mode & 0o777).toString(8);

function snapshot(folder) {
  const describeFile = (name) => [name, modeOf(folder, name), fs.readFileSync(join(folder, name), "base64")];
  return [modeOf(folder), ...fs.readdirSync(folder).map(describeFile)];
}

async function expectRefusal(folder, cause) {
  const error = await useLmdbStore(folder).catch((refusal) => refusal);
  expect(error).toMatchObject({ kind: "setup", message: expect.stringContaining(cause) });
  expect(error.message).toMatch(/^The data folder .*--data.*$/);
}

async function expectRefusalUntouched(folder, cause) {
  const before = snapshot(folder);
  await expectRefusal(folder, cause);
  expect(snapshot(folder)).toEqual(before);
}

describe("a folder", () => {
  test("is made with its parents, carries its format, and keeps its data", async () => {
    const folder = await commitAndClose(join(newFolderPath(), "ü b", "c.d"), writes({ a: "1" }));

    expect(fs.readdirSync(folder).sort()).toEqual([
      "busway.lock",
      "data.mdb",
      "format-version",
      "lock.mdb",
      "reserve",
    ]);
    expect(fs.readFileSync(join(folder, "format-version"), "utf8")).toBe("1\n");
    expect(await contents(await reopened(folder))).toEqual({ a: "1" });
  });

  test("that never had a commit opens again", async () => {
    expect(await contents(await reopened(await commitAndClose(newFolderPath())))).toEqual({});
  });

  test("is refused while it is open, and is free after the close", async () => {
    const folder = newFolderPath();
    const store = await useLmdbStore(folder);

    await expectRefusal(folder, "is in use");
    // The first refusal closed the lock file, which must not free the lock.
    await expectRefusal(folder, "is in use");
    await (await store.open(1)).commit(writes({ a: "1" }));
    await store.close();

    expect(await contents(await reopened(folder))).toEqual({ a: "1" });
  });

  test("is refused where a file is, in one line whatever its name", async () => {
    const file = newFolderPath();
    fs.writeFileSync(file, "");

    await expectRefusal(file, "a file is in its place");
    await expectRefusal(join(file, "line\nbreak"), "cannot be used");
  });

  test.each(["", "torn"])("whose first start stopped at a data file of %j starts anew", async (data) => {
    const folder = newFolderPath();
    fs.mkdirSync(folder);
    fs.writeFileSync(join(folder, "format-version.pending"), "");
    fs.writeFileSync(join(folder, "data.mdb"), data);

    await commitAndClose(folder, writes({ a: "1" }));

    expect(await contents(await reopened(folder))).toEqual({ a: "1" });
  });
});

describe.runIf(hasModes)("access", () => {
  const modesIn = (folder) => new Set(fs.readdirSync(folder).map((name) => modeOf(folder, name)));

  test("is the owner's alone, also after a careless copy", async () => {
    const folder = await usedFolder();
    const restricted = ["700", "600"];
    expect([modeOf(folder), ...modesIn(folder)]).toEqual(restricted);

    for (const name of ["", ...fs.readdirSync(folder)]) fs.chmodSync(join(folder, name), 0o755);
    await useLmdbStore(folder);

    expect([modeOf(folder), ...modesIn(folder)]).toEqual(restricted);
  });

  test("to a folder with other things in it stays as it was", async () => {
    const folder = newFolderPath();
    fs.mkdirSync(folder);
    fs.writeFileSync(join(folder, "notes"), "");
    for (const name of ["", "notes"]) fs.chmodSync(join(folder, name), 0o755);

    await useLmdbStore(folder);

    expect([modeOf(folder), modeOf(folder, "notes"), modeOf(folder, "data.mdb")]).toEqual([
      "755",
      "755",
      "600",
    ]);
  });
});

describe("the format", () => {
  test("is refused untouched if it is newer", async () => {
    const folder = newFolderPath();
    fs.mkdirSync(folder);
    fs.writeFileSync(join(folder, "format-version"), "2\n");

    await expectRefusalUntouched(folder, "has format 2, and this Busway reads format 1. Upgrade Busway");
  });

  test("is missing from another program's database, which is refused untouched", async () => {
    const folder = newFolderPath();
    const database = loadLmdb().open(folder, { noSubdir: false, overlappingSync: false });
    await database.put("theirs", 1);
    await database.close();

    await expectRefusalUntouched(folder, "without Busway's format version");
  });

  test.each(["", "0", "1.5", "one"])("is damaged if it reads %j", async (text) => {
    const folder = await usedFolder();
    fs.writeFileSync(join(folder, "format-version"), text);

    await expectRefusalUntouched(folder, "format-version is not a version number");
  });

  test("survives an editor's byte order mark and line ending", async () => {
    const folder = await usedFolder();
    fs.writeFileSync(join(folder, "format-version"), "\ufeff1\r\n");

    expect(await contents(await reopened(folder))).toEqual({ a: "1" });
  });
});

describe("the data file", () => {
  test.each([
    ["missing", (file) => fs.rmSync(file)],
    ["empty", (file) => fs.truncateSync(file, 0)],
    ["truncated", (file) => fs.truncateSync(file, 100)],
    ["truncated", (file) => fs.truncateSync(file, fs.statSync(file).size - 1)],
    ["not a Busway database", (file) => fs.writeFileSync(file, Buffer.alloc(65_536))],
  ])("is refused untouched if it is %s, until it is restored", async (damage, inflict) => {
    const folder = await usedFolder();
    const file = join(folder, "data.mdb");
    const backup = fs.readFileSync(file);

    inflict(file);
    await expectRefusalUntouched(folder, `data.mdb is ${damage}`);

    fs.writeFileSync(file, backup);
    expect(await contents(await reopened(folder))).toEqual({ a: "1" });
  });

  test("is reported at the start if a key has changed, which no read would notice", async () => {
    const record = sealRecord("queue-1", Buffer.from("settings"));
    const folder = await commitAndClose(newFolderPath(), new Map([["queue-1", record]]));
    const file = join(folder, "data.mdb");
    const log = recordingLog();
    await (await openLmdbStore(folder, log)).close();
    expect(log.lines).toEqual([]);

    fs.writeFileSync(file, fs.readFileSync(file, "latin1").replace("queue-1", "pueue-1"), "latin1");
    await (await openLmdbStore(folder, log)).close();

    expect(log.lines).toMatchObject([{ level: "error", count: 1 }]);
  });

  test("may lose free pages from its end, but not one in use", async () => {
    const folder = newFolderPath();
    const file = join(folder, "data.mdb");
    const smallValues = Array.from({ length: 1000 }, (_, index) => [`key${index}`, Buffer.alloc(100)]);
    const [kept, freed] = [Buffer.alloc(2 ** 20, 1), Buffer.alloc(2 ** 20, 2)];
    // The churn frees early pages, so that the tree moves there and the two large values end the file.
    const churn = async () => {
      for (let round = 0; round < 4; round++) await commitAndClose(folder, new Map(smallValues));
    };
    await churn();
    await commitAndClose(folder, new Map(Object.entries({ kept, freed })));
    await commitAndClose(folder, writes({ freed: undefined }));
    const whole = fs.readFileSync(file);
    const middleOf = (value) => whole.indexOf(value) + value.length / 2;

    fs.truncateSync(file, middleOf(kept));
    await expectRefusal(folder, "data.mdb is truncated");

    fs.writeFileSync(file, whole.subarray(0, middleOf(freed)));
    const records = await (await reopened(folder)).range(EVERYTHING);
    expect(records).toHaveLength(1001);
    expect(records[0].value.equals(kept)).toBe(true);
  });

  test("does not grow while a drained backlog's space is used again, reads in between", async () => {
    const folder = newFolderPath();
    const keyspace = await reopened(folder);
    const block = Buffer.alloc(256_000);
    const keys = Array.from({ length: 40 }, (_, index) => `block${index}`);
    const sizes = [];

    for (let round = 0; round < 3; round++) {
      for (const value of [block, undefined]) {
        for (const key of keys) {
          await keyspace.range({ ...EVERYTHING, limit: 1 });
          await keyspace.get([key]);
          await keyspace.commit(new Map([[key, value]]));
        }
      }
      sizes.push(fs.statSync(join(folder, "data.mdb")).size);
    }

    expect(sizes[0]).toBeGreaterThan(keys.length * block.length);
    expect(sizes[2]).toBeLessThan(sizes[0] * 1.2);
  });
});
