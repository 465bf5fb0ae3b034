import { expect, test } from "vitest";
import { hostApi } from "../host/support.ts";
import { commandFor } from "../support/command.ts";
import { useCrowd } from "./crowd.ts";
import { respond, useRelay } from "./support.ts";

const REFUSAL = "User quota was exceeded. Maximum number of connections per solution exceeded.";

// With the pack of 500 and thousands of connections: test/faults/relay-incident.fault.ts.
test("the 51st relayed connection is refused, and a pack or a custom figure cures it with no restart", async () => {
  const { fillTo, client, request, api, clock } = await useCrowd();
  expect(await fillTo(50)).toContain(
    `${REFUSAL} ConnectionsQuotaExceeded for namespace bridge. Quota 'connections': limit 50, in use 50. ` +
      "The pack of 5 allows 60 (Busway's own figure). Raise it with: busway namespace update bridge --connection-pack 5",
  );
  for (const refused of [await request("/hc"), await client("listen").answer])
    expect(refused.reason).toContain(REFUSAL);

  await api("PATCH", "", { connectionPack: 5 });
  expect(await fillTo(60)).toMatch(/limit 60 .*in use 60/);
  await clock.advance(15 * 60_000);
  expect(await api("GET", "/usage")).toMatchObject({ pack: 5, peakConnections: 60, overageConnections: 55 });
  await api("PATCH", "", { connectionQuota: 70 });
  expect(await fillTo(70)).toContain("limit 70, in use 70");
});

test("listeners and senders appear in `busway connections` and in the metrics, and can be closed", async () => {
  const { listen, join, client, request, api, host } = await useRelay();
  const listener = await listen({ headers: { "user-agent": "kiosk" } });
  const { sender, accepted } = await join(listener);
  sender.send("12345");
  await accepted.next();
  const reply = request("/hc");
  respond(listener, (await listener.nextJson()).request, {}, "123");
  await reply;
  await client("connect", { key: "" }).answer;

  const command = commandFor({
    url: host.addresses.urlOf(host.defaultNamespace),
    adminToken: host.adminToken.current,
  });
  const { stdout, stderr } = await command.run(["connections", "-n", "bridge"]);
  expect(stderr).toBe("");
  expect(stdout).toMatch(/^Connections: 2 of 5,000, peak 3\./);
  expect(stdout).toMatch(/hc +kiosk/);
  await api("DELETE", "/connections/2");
  expect(await sender.closed).toEqual({ code: 1001, reason: "An operator closed the connection." });

  const headers = { authorization: `Bearer ${host.adminToken.current}` };
  const scraped = String((await request("/metrics", { key: "", headers })).body);
  const readingOf = (name) => new RegExp(`^busway_${name}{.*"hc".*} (\\d+)$`, "m").exec(scraped)?.[1];
  const expected = {
    active_listeners: "1",
    bytes_transferred_bytes_total: "8",
    listener_connections_success_total: "1",
    sender_connections_total_requests_total: "3",
    sender_connections_success_total: "2",
    sender_connections_client_error_total: "1",
    sender_disconnects_total: "2",
  };
  expect(Object.fromEntries(Object.keys(expected).map((name) => [name, readingOf(name)]))).toEqual(expected);
});

test("each kind of namespace lists its own metrics and quotas alone", async () => {
  const { api, host } = await useRelay();
  const metrics = (await api("GET", "/metrics")).map(({ name }) => name);
  expect(metrics).toEqual(expect.arrayContaining(["ActiveConnections", "ActiveListeners"]));
  expect(metrics.join()).not.toMatch(/Message|Cpu|Scale/);
  const call = hostApi({ port: host.sharedPorts[0], adminToken: host.adminToken.current });
  expect(JSON.stringify((await call("GET", "/namespaces/busway/metrics")).body)).not.toContain("Listener");

  const { quotas } = await api("GET", "/quotas");
  expect(quotas.map(({ title }) => title).join()).not.toMatch(/AMQP|queue|topic|message/i);
  expect(quotas).toContainEqual(
    expect.objectContaining({ name: "authorization-rules", use: 2, usedBy: "hc" }),
  );
  expect(await api("GET", "/quotas/entities")).toMatchObject({ title: "Hybrid connections", use: 2 });
});
