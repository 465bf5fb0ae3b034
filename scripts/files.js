import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";

/** The files under a folder, at any depth: sorted, relative to it, and with forward slashes on every system. */
export function listFiles(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .sort();
}

export function pathsUnder(folder) {
  return listFiles(folder).map((file) => `${folder}/${file}`);
}

export function hashFiles(paths) {
  const hash = createHash("sha256");
  for (const path of paths) hash.update(`\0${path}\0`).update(readIfPresent(path) ?? "");
  return hash.digest("hex");
}

export function readIfPresent(path) {
  return existsSync(path) ? readFileSync(path) : undefined;
}
