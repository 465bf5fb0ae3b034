/** Installs Busway as a user would, into an empty folder, with no compiler on the path. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { ServiceBusClient } from "@azure/service-bus";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { listFiles } from "../../scripts/files.js";
import { ROOT } from "../package/support.ts";

/** The last three are for git itself. */
const TOOLS = ["node", "npm", "npx", "git", "sh", "basename", "sed", "uname"];
const PROGRAM = `
import { type Busway, startBusway } from "busway";

const bus: Busway = await startBusway({ clock: "manual" });
const { connectionString } = await bus.createNamespace({ name: "orders-test", queues: [{ name: "orders" }] });
await bus.clock.advance(60_000);
await bus.close();
console.log(connectionString.split(":")[0]);

// @ts-expect-error: this compiles only if the types are missing
export const misuse = () => startBusway({ clock: "sundial" });
`;

const scratch = fs.mkdtempSync(join(tmpdir(), "busway-install-"));
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

function toolsOnly() {
  const folder = fs.mkdtempSync(join(scratch, "path-"));
  for (const tool of TOOLS) {
    const found = process.env.PATH.split(delimiter).find((each) => fs.existsSync(join(each, tool)));
    fs.symlinkSync(join(found, tool), join(folder, tool));
  }
  return folder;
}

function tarball() {
  const args = ["pack", "--json", "--pack-destination", scratch];
  const [{ filename }] = Object.values(
    JSON.parse(execFileSync("npm", args, { cwd: ROOT, encoding: "utf8" })),
  );
  return join(scratch, filename);
}

describe.each([
  ["the tarball", tarball],
  ["a git URL, which gives the last commit", () => `git+${pathToFileURL(ROOT)}`],
])("from %s", (_source, specifier) => {
  const cwd = fs.mkdtempSync(join(scratch, "project-"));
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("npm_"));
  const env = { ...Object.fromEntries(inherited), PATH: toolsOnly() };
  const run = (tool, ...args) => execFileSync(tool, args, { cwd, env, encoding: "utf8" });

  beforeAll(() => {
    fs.writeFileSync(join(cwd, "package.json"), JSON.stringify({ type: "module" }));
    run("npm", "install", "--no-audit", "--no-fund", specifier());
  });

  test("npx busway serves a durable broker and the portal", async () => {
    const args = ["--no", "--", "busway", "--port", "0", "--json"];
    const server = spawn("npx", args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(async () => {
      process.kill(-server.pid, "SIGTERM");
      await once(server, "close");
    });
    const [line] = await once(createInterface(server.stdout), "line");
    const { connectionString, portalUrl } = JSON.parse(line);

    run("npx", "--no", "--", "busway", "queue", "create", "orders");
    const client = new ServiceBusClient(connectionString, { retryOptions: { maxRetries: 0 } });
    await client.createSender("orders").sendMessages({ body: "installed" });
    const [message] = await client.createReceiver("orders").receiveMessages(1);
    await client.close();
    expect(message.body).toBe("installed");
    expect(fs.existsSync(join(cwd, ".busway"))).toBe(true);

    const page = await fetch(portalUrl);
    const [, script] = (await page.text()).match(/<script[^>]* src="([^"]+)"/);
    expect((await fetch(new URL(script, page.url))).headers.get("content-type")).toContain("javascript");
  });

  test("the library runs, and its types need no other package", () => {
    fs.writeFileSync(join(cwd, "program.ts"), PROGRAM);
    const compiler = join(ROOT, "node_modules/typescript/bin/tsc");
    run("node", compiler, "--strict", "--module", "nodenext", "--target", "es2022", "program.ts");
    expect(run("node", "program.js")).toBe("Endpoint=sb\n");
  });

  test("the package holds only what runs", () => {
    const running =
      /^dist\/((chunks|portal)\/.*|cli\/main\.js|index\.js|autoscale\/tune\/tuner\.js|.*\.d\.ts)$/;
    const files = listFiles(join(cwd, "node_modules/busway"));
    const others = files.filter((file) => !running.test(file) && !file.startsWith("node_modules/"));
    expect(others).toEqual(["CHANGELOG.md", "LICENSE", "README.md", "package.json"]);
    expect(files).not.toContain("dist/broker/broker.d.ts");
  });
});
