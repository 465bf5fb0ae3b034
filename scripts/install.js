/** Installs the locked dependencies, those for development too, unless they are there. */

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

// The flags overrule what the calling npm passes down, such as NODE_ENV=production or --global.
// No dependency needs its install script, and our own `prepare` would start this again.
// Its one warning would be that the newest SDK, which only tests use, asks for a newer Node.
const INSTALL = [
  "npm ci --include=dev --include=optional --global=false --dry-run=false",
  "--ignore-scripts --no-audit --no-fund --loglevel=error",
].join(" ");

export function installIfNeeded() {
  if (isInstalled()) return;
  console.error("Installing dependencies...");
  const { status } = spawnSync(INSTALL, { shell: true, stdio: ["ignore", process.stderr, process.stderr] });
  if (status !== 0) process.exit(status ?? 1);
}

function isInstalled() {
  return Object.entries(readJson("package-lock.json").packages)
    .filter(([folder, { optional }]) => folder !== "" && !optional)
    .every(([folder, { version }]) => {
      const manifest = `${folder}/package.json`;
      return existsSync(manifest) && readJson(manifest).version === version;
    });
}

function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}
