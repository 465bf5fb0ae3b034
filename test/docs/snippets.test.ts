/** Runs programs straight from the Markdown, against the built package. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../package/support.ts";
import { useServe } from "../support/command.ts";
import { readPage } from "./pages.ts";

/** In the project's folder, `import "busway"` finds the project itself. The program must end by itself. */
async function runFirstProgram(page: string, env = {}) {
  const { code } = readPage(page).blocks.find(({ language }) => language === "js");
  const options = { cwd: ROOT, env: { ...process.env, ...env }, timeout: 25_000 };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "-e", code],
    options,
  );
  return stdout;
}

test("the README's hello.js receives what it sent", async () => {
  const { connectionString } = await useServe(["--memory", "--config", "examples/Config.json"], {
    cwd: ROOT,
  });
  const output = await runFirstProgram("README.md", { SERVICEBUS_CONNECTION_STRING: connectionString });
  expect(output).toBe("Received: Hello, Busway\n");
});

test("the library's first program receives what it sent", async () => {
  expect(await runFirstProgram("docs/library.md")).toBe("Hello\n");
});

test("the test kit's first program traces a scheduled message through a lost lock", async () => {
  expect(await runFirstProgram("docs/testing.md")).toMatch(/'sent'.*'activated'.*'fault'.*'completed'/s);
});
