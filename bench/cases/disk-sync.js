/** The disk's sync time, which bounds every case that waits for one message at a time. */

import { randomBytes } from "node:crypto";
import { closeSync, fdatasyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { several } from "../harness/entities.js";
import { figure, median, percentile, reading } from "../harness/figures.js";
import { MIB } from "../harness/machine.js";

function timeSyncs(file, count, bytes = 4096) {
  const page = randomBytes(bytes);
  return several(count, (index) => {
    const startMs = performance.now();
    writeSync(file, page, 0, bytes, index * bytes);
    fdatasyncSync(file);
    return performance.now() - startMs;
  });
}

export const diskSync = {
  name: "disk-sync",
  summary: "The time to write and sync 4 KiB and 1 MiB",
  table: "The disk",
  async run(bench) {
    const count = bench.scaled(1000, 10);
    const file = openSync(join(bench.folder, "sync-test"), "w");
    // The first pass grows the file, and the second writes over it.
    const passes = { appended: timeSyncs(file, count), overwritten: timeSyncs(file, count) };
    const largeMs = timeSyncs(file, bench.scaled(200, 10), MIB);
    closeSync(file);

    const small = Object.entries(passes).flatMap(([how, timesMs]) => {
      const statistics = { median: median(timesMs), "99th percentile": percentile(timesMs, 0.99) };
      return Object.entries(statistics).map(([name, ms]) =>
        figure({ label: `4 KiB ${how} and synced, ${name}`, unit: "ms", measured: reading([ms]) }),
      );
    });
    return [
      ...small,
      figure({ label: "1 MiB appended and synced, median", unit: "ms", measured: reading(largeMs) }),
    ];
  },
};
