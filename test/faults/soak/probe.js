/** Loaded into the server. On SIGUSR2 it prints what the process holds once its garbage is gone. */

import { readdirSync, readFileSync } from "node:fs";

process.on("SIGUSR2", () => {
  // The mapped data file is the system's cache, not the process's own memory.
  const residentBytes = 1024 * Number(/RssAnon:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
  globalThis.gc();
  // Buffers are freed by the collection after the one that finds them dead.
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  const sample = {
    residentBytes,
    heapBytes: heapUsed,
    bufferBytes: external,
    descriptors: readdirSync("/proc/self/fd").length,
    handles: process.getActiveResourcesInfo().length,
  };
  console.log(JSON.stringify(sample));
});
