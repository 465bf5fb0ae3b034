/** A small file system in a mount namespace of its own, which ends with the test. Linux only. */

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { temporaryFolder } from "../../auth/support.ts";

const UNSHARE = process.getuid?.() === 0 ? ["--mount"] : ["--mount", "--map-root-user"];

export const canMount = spawnSync("unshare", [...UNSHARE, "mount", "-t", "tmpfs", "x", "/tmp"]).status === 0;

export async function useSmallDisk(sizeMib: number) {
  const mountPoint = temporaryFolder();
  const script = `mount -t tmpfs -o size=${sizeMib}m small "$0" && echo mounted && exec cat`;
  const keeper = spawn("unshare", [...UNSHARE, "sh", "-c", script, mountPoint]);
  onTestFinished(() => keeper.kill());
  await once(keeper.stdout, "data");
  // Other processes reach the mount through its keeper.
  const root = `/proc/${keeper.pid}/root${mountPoint}`;
  const filler = join(root, "filler");

  /** Takes every free byte, as another program might. */
  function fill() {
    try {
      for (;;) appendFileSync(filler, Buffer.alloc(2 ** 20));
    } catch (error) {
      if (error.code !== "ENOSPC") throw error;
    }
  }
  return { root, fill, free: () => rmSync(filler) };
}
