import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export const ROOT = join(import.meta.dirname, "..", "..");

/** A temporary folder that holds `{ path: text }`. */
export function useProject(files) {
  const folder = mkdtempSync(join(tmpdir(), "busway-package-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

export function runScript(name, cwd) {
  const { status, stderr } = spawnSync(process.execPath, [join(ROOT, "scripts", name)], {
    cwd,
    encoding: "utf8",
  });
  return { status, stderr };
}
