import { expect, test } from "vitest";
import { commandFor } from "../support/command.ts";
import { dial, respond, useRelay } from "./support.ts";

const REFUSAL = "User quota was exceeded. Maximum number of connections per solution exceeded.";
const AT_ONCE = 100;

test("the quota on relayed connections follows the pack, the preset and a custom figure, with no restart", async () => {
  const { listen, client, request, namespace, api, clock } = await useRelay({ quotaPreset: "original" });
  const listener = await listen();
  listener.on("message", (text) => dial(JSON.parse(text).accept.address));
  /** The listener is one of them. */
  async function fillTo(count) {
    while (namespace.connections.size < count) {
      const length = Math.min(AT_ONCE, count - namespace.connections.size);
      const answers = await Promise.all(Array.from({ length }, () => client("connect").answer));
      expect(answers.filter(({ status }) => status !== 101)).toEqual([]);
    }
    const { status, reason } = await client("connect").answer;
    expect([status, namespace.relay.counts("hc").senders]).toEqual([403, count - 1]);
    return reason;
  }

  expect(await fillTo(50)).toContain(
    `${REFUSAL} ConnectionsQuotaExceeded for namespace bridge. Quota 'connections': limit 50, in use 50. ` +
      "The pack of 5 allows 60 (Busway's own figure). Raise it with: busway namespace update bridge --connection-pack 5",
  );
  for (const refused of [await request("/hc"), await client("listen").answer])
    expect(refused.reason).toContain(REFUSAL);

  await api("PATCH", "", { connectionPack: 500 });
  expect(await fillTo(835)).toContain("limit 835, in use 835");
  await clock.advance(15 * 60_000);
  expect(await api("GET", "/usage")).toMatchObject({
    pack: 500,
    peakConnections: 835,
    overageConnections: 335,
  });

  await api("PATCH", "", { quotaPreset: "flat", connectionPack: 5 });
  expect(await fillTo(2000)).toContain("limit 2,000, in use 2,000");
  await api("PATCH", "", { connectionQuota: 2050 });
  expect(await fillTo(2050)).toContain("limit 2,050, in use 2,050");
}, 60_000);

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
