/** The disk's sync time, which bounds every case that waits for one message at a time. */

import { randomBytes } from "node:crypto";
import { closeSync, fdatasyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { several } from "../harness/entities.js";
import { figure, median, percentile, reading } from "../harness/figures.js";

const PAGE_BYTES = 4096;

function timeSyncs(file, count) {
  const page = randomBytes(PAGE_BYTES);
  return several(count, (index) => {
    const startMs = performance.now();
    writeSync(file, page, 0, PAGE_BYTES, index * PAGE_BYTES);
    fdatasyncSync(file);
    return performance.now() - startMs;
  });
}

export const diskSync = {
  name: "disk-sync",
  summary: "The time to write and sync 4 KiB",
  table: "The disk",
  async run(bench) {
    const count = bench.scaled(1000, 10);
    const file = openSync(join(bench.folder, "sync-test"), "w");
    // The first pass grows the file, and the second writes over it.
    const passes = { appended: timeSyncs(file, count), overwritten: timeSyncs(file, count) };
    closeSync(file);

    return Object.entries(passes).flatMap(([how, timesMs]) => {
      const statistics = { median: median(timesMs), "99th percentile": percentile(timesMs, 0.99) };
      return Object.entries(statistics).map(([name, ms]) =>
        figure({ label: `4 KiB ${how} and synced, ${name}`, unit: "ms", measured: reading([ms]) }),
      );
    });
  },
};
