import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";

const RUNNER = join(import.meta.dirname, "run.js");

test.each([
  [["--skip-missing"], "skip", 0],
  [[], "FAIL", 1],
])("with %j, the runner names a missing toolchain as %s, and ends with %i", (flags, label, code) => {
  const { stdout, status } = spawnSync(process.execPath, [RUNNER, "--only", "go", ...flags], {
    env: { PATH: import.meta.dirname },
    encoding: "utf8",
    timeout: 20_000,
  });
  expect(stdout).toContain(`${label} go: its toolchain is missing: \`go version\``);
  expect(status).toBe(code);
});
