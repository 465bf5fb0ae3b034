/** Runs the tests in `examples/testing` as their readers would. pytest's need Python and its registry. */

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const checkout = resolve(import.meta.dirname, "..");
const venv = join(checkout, ".cache/testing-example");
const python = join(venv, "bin/python");
const home = mkdtempSync(join(tmpdir(), "busway-home-"));
const env = {
  ...process.env,
  BUSWAY_HOME: home,
  BUSWAY_COMMAND: [process.execPath, join(checkout, "dist/cli/main.js")]
    .map((part) => JSON.stringify(part))
    .join(" "),
  PYTHONDONTWRITEBYTECODE: "1",
};

function run(program, ...args) {
  execFileSync(program, args, { cwd: join(checkout, "examples/testing"), env, stdio: "inherit" });
}

try {
  run(process.execPath, join(checkout, "node_modules/vitest/vitest.mjs"), "run", "--no-cache");
  run(process.execPath, "--test", "orders.node.js");
  run("python3", "-m", "venv", venv);
  run(python, "-m", "pip", "install", "--quiet", "--requirement", "requirements.txt");
  run(python, "-m", "pytest", "--quiet", "-p", "no:cacheprovider");
} finally {
  rmSync(home, { recursive: true, force: true });
}
