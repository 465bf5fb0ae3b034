import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { expect, test, vi } from "vitest";
import { dial, opened, useRelay } from "./support.ts";

test("a sender is joined to a listener, which sees its path, query and headers but no token", async () => {
  const { listen, client, token, port, logged } = await useRelay();
  const listener = await listen({ key: token("listen"), headers: { host: `relay.example:${port}` } });
  const key = token("send");
  const sender = client("connect", {
    path: "HC/room/1",
    query: `a=b%20c&sb-hc-id=trace&SB-HC-%74oken=${encodeURIComponent(key)}&`,
    headers: { "X-Mine": "1", Authorization: key, Referer: `http://a/?sb-hc-token=${key}` },
    protocols: ["one", "two"],
  });
  const text = String(await listener.next());
  expect(text + logged).not.toMatch(/SharedAccessSignature|sig(=|%3D)/);
  const { accept } = JSON.parse(text);
  expect(accept).toMatchObject({
    id: "trace",
    connectHeaders: { "X-Mine": "1", "Sec-WebSocket-Version": "13" },
  });
  expect(accept.address).toContain(`ws://relay.example:${port}/$hc/HC/room/1?a=b%20c&sb-hc-action=accept&`);

  const accepted = await opened(
    dial(accept.address.replace("relay.example", "127.0.0.1"), { protocols: "two" }),
  );
  await opened(sender);
  expect([sender.protocol, accepted.protocol, sender.extensions]).toEqual(["two", "two", ""]);
  const large = randomBytes(3_000_001);
  for (const message of ["héllo", "", large]) sender.send(message);
  expect([String(await accepted.next()), String(await accepted.next())]).toEqual(["héllo", ""]);
  expect(large.equals(await accepted.next())).toBe(true);
  accepted.send("text");
  expect(await once(sender, "message")).toEqual([Buffer.from("text"), false]);
});

test("each bad handshake gets Azure's status, and its explanation in the reason phrase", async () => {
  const { client, token, listen } = await useRelay();
  const cases = [
    [
      "connect",
      {},
      404,
      /^There are no listeners connected for the endpoint\. TrackingId:.*SystemTracker:.*Timestamp:/,
    ],
    ["listen", { path: "nowhere" }, 404, /^Endpoint does not exist\./],
    ["listen", { path: "hc/suffix" }, 404, /^Endpoint does not exist\./],
    ["listen", { path: "open", key: "" }, 401, /^MissingToken/],
    ["connect", { key: "" }, 401, /^MissingToken/],
    ["connect", { key: "nonsense" }, 401, /^MalformedToken/],
    ["connect", { key: token("", { lifeMs: -1000 }) }, 401, /^ExpiredToken/],
    ["listen", { key: token("send") }, 403, /'Listen'/],
    ["connect", { key: token("listen") }, 403, /'Send'/],
    ["listen", { path: "open", key: token("listen") }, 403, /'Listen'/],
    ["connect", { headers: { "x-big": "x".repeat(40_000) } }, 400, /at most 32768 bytes/],
    ["connect", { origin: "https://elsewhere.example" }, 403, /Forbidden/],
    ["dance", {}, 400, /sb-hc-action/],
    ["accept", {}, 403, /rendezvous/],
  ];
  for (const [action, options, status, reason] of cases) {
    expect(await client(action, options).answer).toMatchObject({
      status,
      reason: expect.stringMatching(reason),
    });
  }
  await listen();
});

test("a sender needs no token where the hybrid connection says so", async () => {
  const { listen, join } = await useRelay();
  const { accept } = await join(await listen({ path: "open" }), {
    path: "open",
    key: "",
    headers: { Authorization: "Bearer the application's" },
  });
  expect(accept.connectHeaders.Authorization).toBe("Bearer the application's");
});

test("a rejection reaches the sender as one line of text, and the listener gets 410", async () => {
  const { listen, client, namespace } = await useRelay();
  const listener = await listen();
  for (const prefix of ["sb-hc-", ""]) {
    const sender = client("connect", { query: "statusCode=500&" });
    const { address } = (await listener.nextJson()).accept;
    const rejection = `${address}&${prefix}statusCode=418&${prefix}statusDescription=No%0D%0AX-Evil:+1`;
    expect((await dial(rejection).answer).status).toBe(410);
    expect(await sender.answer).toMatchObject({ status: 418, reason: "No  X-Evil: 1" });
    expect((await dial(address).answer).status).toBe(403);
  }
  expect(namespace.connections.size).toBe(1);
});

test("a rendezvous address works once, for 30 seconds, and only with its secret", async () => {
  const { listen, client, join, realClock, namespace } = await useRelay();
  const listener = await listen();
  const { accept } = await join(listener, { query: "sb-hc-id=same&" });
  expect((await dial(accept.address).answer).status).toBe(403);

  const late = client("connect", { query: "sb-hc-id=same&" });
  const { address } = (await listener.nextJson()).accept;
  expect(address).toMatch(/secret=[\da-f]{64}$/);
  for (const wrong of [address.slice(0, -1), address.replace("=accept", "=request")]) {
    expect((await dial(wrong).answer).status).toBe(403);
  }
  await realClock.advance(30_000);
  expect((await late.answer).status).toBe(504);
  expect((await dial(address).answer).status).toBe(403);

  const impatient = client("connect");
  await listener.next();
  impatient.terminate();
  await vi.waitFor(() => expect(namespace.connections.size).toBe(2), { interval: 2 });
  expect(namespace.relay.rendezvous.size).toBe(0);
});

test("closes have Azure's codes, or the application's own", async () => {
  const { listen, join, namespace } = await useRelay();
  const listener = await listen();
  const cases = [
    ["sender", (socket) => socket.close(1000), { sender: 1000, accepted: 1001 }],
    ["accepted", (socket) => socket.close(1000), { sender: 1000, accepted: 1000 }],
    ["sender", (socket) => socket.close(4001), { sender: 4001, accepted: 4001 }],
    ["sender", (socket) => socket.terminate(), { sender: 1006, accepted: 1001 }],
    ["accepted", (socket) => socket.terminate(), { sender: 1011, accepted: 1006 }],
    ["accepted", (socket) => socket.send("x", { mask: false }), { sender: 1011, accepted: 1002 }],
    ["sender", (socket) => socket.send(Buffer.of(0xff), { binary: false }), { sender: 1007, accepted: 1001 }],
  ];
  for (const [side, act, codes] of cases) {
    const pair = await join(listener);
    act(pair[side]);
    expect({ sender: (await pair.sender.closed).code, accepted: (await pair.accepted.closed).code }).toEqual(
      codes,
    );
  }
  expect(namespace.connections.size).toBe(1);
});

test("a sender that has closed its half still gets what the listener sends", async () => {
  const { listen, join } = await useRelay();
  const { sender, accepted } = await join(await listen());
  accepted.pause();
  sender.close(1000);
  await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  accepted.send("last words");
  accepted.resume();
  expect(String(await sender.next())).toBe("last words");
});

test("25 listeners share the senders evenly, and the 26th is refused", async () => {
  const { listen, client } = await useRelay();
  const listeners = await Promise.all(Array.from({ length: 25 }, () => listen()));
  expect(await client("listen").answer).toMatchObject({
    status: 403,
    reason: expect.stringContaining("It is 25."),
  });
  for (let count = 0; count < 25; count++) client("connect");
  for (const listener of listeners) expect(await listener.nextJson()).toHaveProperty("accept");
});

test("a slow reader stops its sender, and all arrives once it reads", async () => {
  const { listen, join, namespace } = await useRelay();
  const { sender, accepted } = await join(await listen());
  accepted.pause();
  const size = 48 * 1024 * 1024;
  sender.send(Buffer.alloc(size), { generateMask: (mask) => mask.fill(0) });
  const passed = () => namespace.relay.live("hc").senders[0].bytesSent;
  let before = 0;
  await vi.waitFor(
    () => {
      const last = before;
      before = passed();
      expect(last > 0 && last === before).toBe(true);
    },
    { interval: 30, timeout: 5000 },
  );
  expect(passed()).toBeLessThan(size / 2);
  accepted.resume();
  expect((await accepted.next()).length).toBe(size);
});
