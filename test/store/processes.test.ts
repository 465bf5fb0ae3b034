import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { contents, EVERYTHING, newFolderPath, useLmdbStore } from "./support.ts";

const run = promisify(execFile);
const program = (name) => join(import.meta.dirname, "programs", name);
const isPosix = process.platform !== "win32";

/** Resolves to the last commit that the writer reported for each keyspace. */
async function killWriterAfter(commitCount, folder) {
  const writer = spawn(process.execPath, [program("endless-writer.js"), folder], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => writer.kill("SIGKILL"));
  const exited = once(writer, "exit");
  const confirmed = new Map();
  let lineCount = 0;
  for await (const line of createInterface(writer.stdout)) {
    confirmed.set(...line.split(" ").map(Number));
    if (++lineCount !== commitCount) continue;
    await expect(useLmdbStore(folder)).rejects.toThrow("is in use by another Busway");
    writer.kill("SIGKILL");
  }
  await exited;
  expect(lineCount).toBeGreaterThanOrEqual(commitCount);
  return confirmed;
}

test("a writer keeps others out, and killing it frees the folder with every confirmed commit whole", async () => {
  const folder = newFolderPath();
  for (const commitCount of [20, 33, 57]) {
    const confirmed = await killWriterAfter(commitCount, folder);

    const store = await useLmdbStore(folder);
    for (const keyspaceId of [1, 2]) {
      const records = await (await store.open(keyspaceId)).range(EVERYTHING);
      const values = new Map(records.map(({ key, value }) => [key, value]));
      const count = Number(values.get("count"));
      expect(count - confirmed.get(keyspaceId)).toBeOneOf([0, 1]);
      expect(values.size).toBe(4);
      for (const block of [count - 2, count - 1, count]) {
        expect(values.get(`block${block}`).equals(Buffer.alloc(100_000, block))).toBe(true);
      }
    }
    await store.close();
  }
});

test.runIf(isPosix)("a commit that the disk refuses is rejected whole, and the store goes on", async () => {
  const folder = newFolderPath();
  const command = [process.execPath, program("cramped-writer.js"), folder];

  const { stdout } = await run("sh", ["-c", 'ulimit -f 2048 && exec "$@"', "sh", ...command]);

  const refused = expect.stringMatching(/input\/output error|file too large/i);
  expect(JSON.parse(stdout)).toEqual({
    before: "committed",
    tooLarge: refused,
    behind: "committed",
    again: refused,
    read: "small",
    after: "committed",
  });
  const keyspace = await (await useLmdbStore(folder)).open(1);
  expect(await contents(keyspace)).toEqual({ before: "small", behind: "small", after: "small" });
});

test.runIf(isPosix).each(["", "below"])(
  "an unwritable folder/%s is refused with cause and cure",
  async (below) => {
    const readOnly = newFolderPath();
    chmodSync(dirname(readOnly), 0o755);
    mkdirSync(readOnly, { mode: 0o555 });
    const folder = join(readOnly, below);

    const { stdout } = await run(process.execPath, [program("unprivileged-opener.js"), folder]);

    expect(stdout).toBe(
      `setup: The data folder "${folder}" cannot be used: permission denied. ` +
        "Choose a writable folder with --data, or keep nothing with --memory.\n",
    );
  },
);
