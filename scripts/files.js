import { existsSync, readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";

/** The files under a folder, at any depth: sorted, relative to it, and with forward slashes on every system. */
export function listFiles(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .sort();
}
