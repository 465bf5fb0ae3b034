import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { useBusway } from "../support/busway.ts";
import { commandFor, useServe } from "../support/command.ts";
import { hostApiOf } from "./support.ts";

test("the command line drives a server that was started for tests", async () => {
  const server = await useServe(["--memory", "--clock", "manual", "--faults", "--trace"]);
  const [{ run, json }, api] = [commandFor(server), hostApiOf(server)];
  const { name } = await json(["namespace", "create", "--config", "examples/Config.json"]);
  const [base, inIt] = [`/namespaces/${name}`, ["-n", name]];
  await api("POST", `${base}/queues`, {
    name: "brief",
    defaultMessageTimeToLive: "PT1M",
    deadLetteringOnMessageExpiration: true,
  });
  await api("POST", `${base}/messages/brief/send`, { messageId: "m", body: '{"id": 7}' });

  const waiting = json([
    "wait",
    "dead-lettered",
    "brief",
    "--match",
    '{"body": {"id": 7}}',
    "--timeout",
    "20s",
    ...inIt,
  ]);
  const [before, timedOut, fault] = await Promise.all([
    api("GET", "/clock"),
    run(["wait", "completed", "brief", "--message-id", "m", "--timeout", "0s", ...inIt]),
    json([
      "fault",
      "add",
      "delay",
      "--entity",
      "brief",
      "--operation",
      "send",
      "--delay",
      "500ms",
      "--for",
      "1h",
      ...inIt,
    ]),
  ]);
  expect(timedOut).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("such messages:\n  'm' at brief: Sent."),
  });
  expect(fault).toMatchObject({ operations: ["send"], delayMs: 500, hits: 0, isActive: true });

  const { now } = await json(["clock", "advance", "90s"]);
  expect(Date.parse(now) - Date.parse(before.body.now)).toBe(90_000);
  expect(await waiting).toMatchObject([{ body: '{"id": 7}', deadLetterReason: "TTLExpiredException" }]);
  expect((await run(["trace", "m", ...inIt])).stdout).toMatch(
    /Sent\.\n.*ran out\.\n.*Dead-lettered: TTLExpiredException/,
  );

  const look = () => api("POST", `${base}/look/brief%2F$DeadLetterQueue`, { match: { messageId: "m" } });
  expect((await look()).body).toMatchObject([{ state: "active", bodyEncoding: "utf8" }]);
  await json(["reset", ...inIt]);
  expect([(await look()).body, (await api("GET", `${base}/faults`)).body]).toEqual([[], []]);
  expect((await api("POST", `${base}/wait/idle`, { quietMs: 0 })).body).toEqual({ isIdle: true });
});

test("over HTTP, what was not asked for at the start is refused with its flag, and all needs the token", async () => {
  const { bus } = await useBusway({ clock: "real", trace: false });
  const refusals = [
    ["POST", "/clock/advance", { duration: 1 }, "--clock manual"],
    ["POST", "/namespaces/busway/faults", { kind: "serverBusy" }, "--faults"],
    ["POST", "/namespaces/busway/wait", { event: "sent", entity: "a" }, "--trace"],
    ["GET", "/namespaces/busway/trace", undefined, "--trace"],
  ];
  for (const [method, path, body, flag] of refusals) {
    expect((await hostApiOf(bus)(method, path, body)).body.error.message).toContain(flag);
    expect((await hostApiOf({ ...bus, adminToken: "wrong" })(method, path, body)).status).toBe(401);
  }
});

test("close() leaves no handle, timer or file, with waits and held requests under way", async () => {
  const before = readdirSync("test/kit");
  const { stdout } = await promisify(execFile)(process.execPath, ["close-everything.js"], {
    cwd: "test/kit",
    timeout: 20_000,
  });
  expect(JSON.parse(stdout)).toEqual({
    outcomes: ["rejected", "rejected", "rejected", "rejected"],
    left: [],
  });
  expect(readdirSync("test/kit")).toEqual(before);
});
