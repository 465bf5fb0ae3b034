/** Installs OpenTofu and the azurerm provider, then runs the scenario in a network namespace of its own. */

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const PACKAGES = ["opentofu=1.11.5", "terraform-provider-azurerm=4.74.0"];
const near = (path) => fileURLToPath(new URL(path, import.meta.url));
const prefix = resolve(process.env.OPENTOFU_PREFIX ?? near("../../../.cache/opentofu"));

function run([program, ...args], cure) {
  const { status, error } = spawnSync(program, args, { stdio: "inherit" });
  if (error) console.error(`\`${program}\` could not be started (${error.code}). ${cure}`);
  if (status !== 0) process.exit(status ?? 1);
}

if (!existsSync(join(prefix, "bin/tofu"))) {
  run(
    ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", ...PACKAGES],
    `Install it, or set OPENTOFU_PREFIX to a conda environment with ${PACKAGES.join(" and ")}.`,
  );
}

const withLoopback = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
run(
  ["unshare", "--net", "--map-root-user", ...withLoopback, process.execPath, near("scenario.js"), prefix],
  "The provider's defaults are real Azure hosts, so it runs only in a network namespace, which takes Linux.",
);
