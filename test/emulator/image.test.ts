/** Runs the Dockerfile's own entry command, variables and health check, with a temporary folder for `/`. */

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { temporaryFolder } from "../auth/support.ts";
import { freePort, http, peekBodies, send } from "../host/support.ts";
import { runBusway, spawnBusway, useServe } from "../support/command.ts";
import { configText, emulatorString } from "./support.ts";

const READY_LINE = "Emulator Service is Successfully Up!";
const dockerfile = readFileSync(new URL("../../Dockerfile", import.meta.url), "utf8");
const listAfter = (instruction) =>
  JSON.parse(new RegExp(`^${instruction} (\\[.*)$`, "m").exec(dockerfile)[1]);

/** The arguments of an instruction that runs `busway`. */
function argumentsOf(instruction) {
  const [program, ...args] = listAfter(instruction);
  expect(program).toBe("busway");
  return args;
}

function newContainer(variables = {}) {
  const root = temporaryFolder();
  const declared = [...dockerfile.matchAll(/^ENV (\w+)=(.*)$/gm)];
  const env = declared.map(([, name, value]) => [name, value.startsWith("/") ? join(root, value) : value]);
  const cwd = join(root, "var/lib/busway");
  mkdirSync(cwd, { recursive: true });
  return { root, cwd, env: { ...Object.fromEntries(env), ...variables } };
}

/** Resolves at the ready line. Only the port differs from the image's, since others may hold 5672. */
async function runEntry(container, port) {
  const args = [...argumentsOf("ENTRYPOINT"), ...listAfter("CMD"), "--port", `${port}`];
  const { child, ended } = spawnBusway(args, container);
  const lines = [];
  await new Promise((resolve, reject) => {
    createInterface(child.stdout).on(
      "line",
      (line) => lines.push(line) && line === READY_LINE && resolve(line),
    );
    ended.then(({ stderr }) => reject(new Error(stderr)));
  });
  return { lines, stop: () => child.kill("SIGTERM") && ended };
}

test("as Testcontainers starts it: the mounted file, the ready line, health, and the variables ignored", async () => {
  const password = "yourStrong(!)Password";
  const variables = { ACCEPT_EULA: "", SQL_SERVER: "mssql", SQL_WAIT_INTERVAL: "", EMULATOR_HTTP_PORT: "" };
  const container = newContainer({ ...variables, MSSQL_SA_PASSWORD: password });
  const mounted = join(container.root, "ServiceBus_Emulator/ConfigFiles/Config.json");
  mkdirSync(dirname(mounted), { recursive: true });
  writeFileSync(mounted, configText({ Name: "sbemulatorns", Queues: [{ Name: "mounted" }] }));
  const port = await freePort();
  const { lines, stop } = await runEntry(container, port);

  await send(emulatorString(port), "mounted", "first");
  expect(await peekBodies(emulatorString(port), "mounted")).toEqual(["first"]);
  // Only Linux has more than one loopback address, of which a server on 127.0.0.1 would miss this one.
  const host = process.platform === "linux" ? "127.0.0.2" : "127.0.0.1";
  expect(await http(port, "GET", "/health", { host })).toMatchObject({
    status: 200,
    body: { status: "healthy" },
  });
  const overTls = {
    ca: readFileSync(join(container.root, "certs/ca.crt")),
    servername: "servicebus-emulator",
  };
  expect((await http(port, "GET", "/health", overTls)).status).toBe(200);
  expect(readdirSync(join(container.root, "certs"))).toEqual(["ca.crt"]);

  const checkHealth = () => runBusway(argumentsOf("HEALTHCHECK .* CMD"), container);
  expect(await checkHealth()).toMatchObject({ code: 0, stdout: "healthy\n" });
  expect(await stop()).toEqual({ code: 0, stderr: "" });
  expect((await checkHealth()).code).toBe(1);

  const output = lines.join("\n");
  expect(output.split(READY_LINE)).toHaveLength(2);
  expect(output).toMatch(/any key is accepted, and neither a token nor TLS is needed\. Nothing is kept/);
  expect(output).toContain(emulatorString(port).slice(0, -1));
  expect(output).not.toContain(password);
  expect(existsSync(join(container.cwd, ".busway"))).toBe(false);
});

test("with other arguments it is a durable broker that checks keys", async () => {
  const container = newContainer();
  const waited = runBusway(["health", "--wait", "20"], container);
  const { port, stop } = await useServe(["--public-url", "https://bus.example.com"], container);
  expect((await waited).code).toBe(0);
  const overTls = { ca: readFileSync(join(container.root, "certs/ca.crt")), servername: "bus.example.com" };
  expect((await http(port, "GET", "/$busway/namespaces", overTls)).status).toBe(401);
  expect((await stop()).stderr).not.toContain(READY_LINE);
  expect(existsSync(join(container.cwd, ".busway"))).toBe(true);
});

test("given a database but no arguments, it refuses to open the cluster to anyone", async () => {
  const container = newContainer({ BUSWAY_POSTGRES_URL: `postgres://127.0.0.1:${await freePort()}/bus` });
  await expect(runEntry(container, 0)).rejects.toThrow("--emulator would open the cluster to anyone");
});

test("with --json the ready line goes to the log, and --data keeps the messages", async () => {
  const container = newContainer();
  const first = await useServe(["--emulator", "--data", "kept"], container);
  await send(first.connectionString, "queue.1", "kept");
  const { stderr } = await first.stop();
  expect(stderr.split(READY_LINE)).toHaveLength(2);
  expect(stderr).not.toContain("Nothing is kept");
  const second = await useServe(["--emulator", "--data", "kept"], container);
  expect(await peekBodies(second.connectionString, "queue.1")).toEqual(["kept"]);
});
