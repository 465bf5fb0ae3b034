import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { on, once } from "node:events";
import { Agent } from "node:http";
import hycoWs from "hyco-ws";
import { expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../src/time/clock.ts";
import { useRelay } from "./support.ts";

test("Microsoft's hyco-ws and hyco-https work unmodified", async () => {
  const { port, namespace, request } = await useRelay({}, {}, { realClock: systemClock });
  const [{ name, primaryKey }] = namespace.description.authorizationRules;
  const child = fork(new URL("hyco-listeners.js", import.meta.url), [port, name, primaryKey], {
    execArgv: [],
  });
  onTestFinished(() => void child.kill());
  const signs = on(child, "message");
  await Promise.all([signs.next(), signs.next()]);

  const url = `ws://127.0.0.1:${port}/$hc/hc/suffix?sb-hc-action=connect`;
  const sender = hycoWs.relayedConnect(url, hycoWs.createRelayToken(url, name, primaryKey));
  await once(sender, "open");
  for (const message of ["é€".repeat(50_000), randomBytes(300_000)]) {
    sender.send(message);
    const [echo] = await once(sender, "message");
    expect([typeof echo, Buffer.from(echo).equals(Buffer.from(message))]).toEqual([typeof message, true]);
  }
  sender.close();
  await once(sender, "close");

  // One connection, so that each request follows whatever the last has left open.
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(() => agent.destroy());
  const cases = [
    ["GET", "", 0, 200, 0],
    ["GET", "status=204", 0, 204, 0],
    ["HEAD", "", 0, 200, 0],
    ["GET", "writes=3", 0, 200, 30_000],
    ["GET", "writes=50", 0, 200, 500_000],
    ["POST", "status=201", 10, 201, 10],
    ["POST", "", 65_000, 200, 65_000],
    ["POST", "", 65_536, 200, 65_536],
    ["PUT", "", 2_000_000, 200, 2_000_000],
    ["GET", "status=404", 0, 404, 0],
    ["POST", "", 10, 200, 10],
  ];
  for (const [method, query, size, status, length] of cases) {
    const body = size ? randomBytes(size) : undefined;
    const reply = await request(`/open/page?${query}`, { method, body, agent, key: "" });
    expect([reply.status, reply.headers["x-method"], reply.body.length]).toEqual([status, method, length]);
    if (body) expect(body.equals(reply.body)).toBe(true);
  }
  expect(namespace.relay.counts("open").listeners).toBe(1);
}, 20_000);
