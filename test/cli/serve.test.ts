import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../auth/support.ts";
import { configFile, holdPort, hostApi, keyOf, openAmqp, peekBodies, send } from "../host/support.ts";
import { runBusway, spawnBusway, useServe } from "../support/command.ts";

/** A user of their own, so that these servers are the only ones to be found. */
function newUser() {
  return { env: { BUSWAY_HOME: temporaryFolder() }, cwd: temporaryFolder() };
}

test("keeps messages, keys, ports and the admin token across a stop and a kill", async () => {
  const user = newUser();
  const first = await useServe(["--config", configFile({ sales: ["orders"] })], user);
  expect(first.portalUrl).toBe(`${first.url}/_portal/#token=${encodeURIComponent(first.adminToken)}`);
  const created = await hostApi(first)("POST", "/namespaces", {
    name: "billing",
    queues: [{ name: "orders" }],
  });
  const billing = created.body.connectionString;
  await send(billing, "orders", "for billing");
  await send(first.connectionString, "orders", "for sales");

  const rival = await runBusway(["--port", "0"], user);
  expect(rival).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^busway: .*\.busway.*\n$/),
  });

  const connection = await openAmqp(first.port, first.connectionString);
  const [stopped] = await Promise.all([first.stop("SIGINT"), once(connection, "connection_close")]);
  expect(stopped).toEqual({ code: 0, stderr: "" });
  expect(existsSync(first.serverFile)).toBe(false);

  await (await useServe([], user)).stop("SIGKILL");
  const third = await useServe([], user);
  expect(third).toMatchObject({ adminToken: first.adminToken, namespace: "sales" });
  expect(keyOf(third.connectionString)).toBe(keyOf(first.connectionString));
  expect(await peekBodies(third.connectionString, "orders")).toEqual(["for sales"]);
  expect(await peekBodies(billing, "orders")).toEqual(["for billing"]);
  expect((await third.stop("SIGTERM")).code).toBe(0);
});

test("off a terminal it names the owner-only file that holds the secrets, and keeps that file true", async () => {
  const user = newUser();
  const { child } = spawnBusway(["--memory", "--port", "0"], user);
  const banner = String(await once(child.stdout, "data"));
  const file = /Connection string +in (.*)/.exec(banner)[1];
  const before = JSON.parse(readFileSync(file, "utf8"));
  expect(banner).not.toContain(keyOf(before.connectionString));
  expect(banner).not.toContain(before.adminToken);
  if (process.platform !== "win32") expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(user.cwd)).toEqual([]);

  const { stdout } = await runBusway(["admin-token", "rotate"], user);
  expect(stdout).toContain("shown only in a terminal");
  const rotated = await runBusway(["key", "rotate", "RootManageSharedAccessKey", "--json"], user);
  const after = JSON.parse(readFileSync(file, "utf8"));
  expect(after.adminToken).not.toBe(before.adminToken);
  expect(after.connectionString).not.toBe(before.connectionString);
  expect(after.connectionString).toBe(JSON.parse(rotated.stdout).primaryConnectionString);
});

test("commands choose among servers by folder or URL, and send no token to a dead one's port", async () => {
  const { env } = newUser();
  const [here, there] = [temporaryFolder(), temporaryFolder()];
  const adminTokenFile = join(there, "token");
  writeFileSync(adminTokenFile, "0123456789abcdef");
  const [alpha, beta] = await Promise.all([
    useServe(["--memory", "--config", configFile({ alpha: [] })], { env, cwd: here }),
    useServe(["--memory", "--config", configFile({ beta: [] }), "--admin-token-file", "token"], {
      env,
      cwd: there,
    }),
  ]);
  const show = (options) => runBusway(["namespace", "show"], { env, ...options });
  const [unclear, byFolder, byUrl] = await Promise.all([
    show({}),
    show({ cwd: here }),
    show({ cwd: here, env: { ...env, BUSWAY_URL: beta.url } }),
  ]);
  expect(unclear.stderr).toMatch(/Several servers are running: .*Choose one with BUSWAY_URL/);
  expect(byFolder.stdout).toMatch(/^name +alpha\n/);
  expect(byUrl.stdout).toMatch(/^name +beta\n/);

  await Promise.all([alpha.stop("SIGKILL"), beta.stop()]);
  const authorizations = [];
  const successor = createServer((request, response) => {
    authorizations.push(request.headers.authorization);
    response.end("{}");
  });
  onTestFinished(() => void successor.close());
  await once(successor.listen(alpha.port, "127.0.0.1"), "listening");
  expect((await show({ cwd: here })).stderr).toContain("No Busway is running");
  expect(authorizations).toEqual([undefined]);
  expect(existsSync(alpha.serverFile)).toBe(false);
});

test("a start that fails prints one line with the cause and the cure", async () => {
  const user = newUser();
  const { port } = await holdPort();
  writeFileSync(join(user.cwd, "file"), "");
  const badConfig = configFile({ sales: [{ Name: "orders", LockDuration: "5 minutes" }] });
  const cases = [
    [["--memory", "--port", `${port}`], /port is in use.*--port/],
    [["--port", "0", "--data", "file"], /a file is in its place.*--data/],
    [["--port", "0", "--config", badConfig], /Config\.json:1:\d+.*Did you mean 'PT5M'/],
    [["--port", "abc"], /'abc' is not a port/],
    [["--memory", "--data", "folder"], /'--memory' cannot be used with option '--data/],
    [["--emulator", "--admin-token-file", "file"], /--admin-token-file would protect nothing/],
    [
      ["--postgres", "postgres://user:hidden@127.0.0.1:1/bus", "--data", "x"],
      /--postgres.* cannot be used with .*--data/,
    ],
    [["qeue"], /Unknown command 'qeue'.*Did you mean queue/],
  ];
  const results = await Promise.all(cases.map(([args]) => runBusway(args, user)));
  for (const [index, { code, stdout, stderr }] of results.entries()) {
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr).toMatch(/^busway: .*\n$/);
    expect(stderr).toMatch(cases[index][1]);
    expect(stderr).not.toContain("hidden");
  }
  expect(readdirSync(user.cwd)).toEqual(["file"]);
});
