import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Agent } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { dial, opened, respond, useRelay } from "./support.ts";

test("a small request and its response go over the control channel, in any order", async () => {
  const { listen, request, token, port, namespace } = await useRelay();
  const listener = await listen();
  const first = request(`/hc/a%20b?x=1&sb-hc-token=${encodeURIComponent(token("send"))}&y`, {
    method: "POST",
    body: "ping",
    key: "",
    headers: { "X-Mine": "1", Authorization: "Bearer mine", TE: "trailers" },
  });
  const { request: posted } = await listener.nextJson();
  expect(posted).toMatchObject({ method: "POST", requestTarget: "/hc/a%20b?x=1&y", body: true });
  const Via = `1.1 127.0.0.1:${port}`;
  expect(posted.requestHeaders).toEqual({ "X-Mine": "1", Authorization: "Bearer mine", Via });
  expect(String(await listener.next())).toBe("ping");
  const second = request("/hc", { key: "", headers: { Authorization: token("send") } });
  const { request: got } = await listener.nextJson();
  expect([got.body, got.requestHeaders]).toEqual([false, { Via }]);

  respond(listener, got, { statusCode: "502", statusDescription: "Mine" });
  expect(await second).toMatchObject({ status: 502, reason: "Mine", headers: { via: Via } });
  respond(
    listener,
    posted,
    { statusCode: 201, responseHeaders: { "Content-Length": 999, "X-N": 1 } },
    "pong",
  );
  expect(await first).toMatchObject({ status: 201, headers: { "x-n": "1" }, body: Buffer.from("pong") });
  expect(namespace.connections.size).toBe(1);
});

test("the relay's own errors have Azure's statuses and no Via", async () => {
  const { listen, request, token, realClock } = await useRelay();
  const cases = [
    ["/hc", {}, 502],
    ["/nowhere", {}, 404],
    ["/hc", { key: "" }, 401],
    ["/hc", { key: token("listen") }, 403],
    ["/hc/private", { key: token("send", { path: "hc/public" }) }, 403],
    ["/hc/public/%2e%2e/private", { key: token("send", { path: "hc/public" }) }, 400],
    ["/$hc/hc?sb-hc-action=connect", {}, 400],
    [`/hc?${"x".repeat(9000)}`, {}, 400],
    ["/open/worker.js", { headers: { "Service-Worker": "script" } }, 403],
    ["/open/a.js", { headers: { "Sec-Fetch-Dest": "script", "Sec-Fetch-Site": "same-origin" } }, 403],
  ];
  for (const [path, options, expected] of cases) {
    const { status, headers } = await request(path, options);
    expect([path, status, headers.via]).toEqual([path, expected, undefined]);
  }
  const [listener, stranger] = [await listen(), await listen()];
  const unanswered = request("/hc");
  const { request: asked } = await listener.nextJson();
  respond(stranger, asked);
  await stranger.settled();
  await realClock.advance(60_000);
  expect((await unanswered).status).toBe(504);
  respond(listener, asked, {}, "too late");
  await listener.settled();
});

test("a large request goes by rendezvous, which carries the later ones and takes the sender with it", async () => {
  const { listen, request, startRequest } = await useRelay();
  const listener = await listen();
  const agent = new Agent({ keepAlive: true });
  onTestFinished(() => agent.destroy());
  const body = randomBytes(1_000_000);
  const first = request("/hc", { method: "PUT", body, agent });
  const { request: invitation } = await listener.nextJson();
  expect(Object.keys(invitation)).toEqual(["address"]);
  const channel = await opened(dial(invitation.address));
  const { request: put } = await channel.nextJson();
  respond(channel, put, {}, await channel.next());
  expect(body.equals((await first).body)).toBe(true);
  expect((await dial(invitation.address).answer).status).toBe(403);

  const second = startRequest("/hc/again", { agent }).end();
  respond(channel, (await channel.nextJson()).request, { statusCode: 204 });
  expect((await second.whole()).status).toBe(204);
  channel.close();
  await once(second.socket, "close");
});

test("a slow body and large headers go by rendezvous too", async () => {
  const { listen, request, startRequest, realClock, namespace } = await useRelay();
  const listener = await listen();
  const slow = startRequest("/hc", { method: "POST" });
  slow.write("one ");
  await vi.waitFor(() => expect(namespace.relay.counts("hc").senders).toBe(1), { interval: 2 });
  await realClock.advance(1000);
  const channel = await opened(dial((await listener.nextJson()).request.address));
  slow.end("two");
  await channel.next();
  expect(String(await channel.next())).toBe("one two");
  channel.terminate();
  expect((await slow.whole()).status).toBe(502);

  request("/hc", { headers: { "x-big": "x".repeat(40_000) } }).catch(() => {});
  expect(Object.keys((await listener.nextJson()).request)).toEqual(["address"]);
});

test("a response streams over a rendezvous for as long as it does not stall", async () => {
  const { listen, startRequest, realClock } = await useRelay();
  const listener = await listen();
  const sent = startRequest("/hc").end();
  const { request } = await listener.nextJson();
  const channel = await opened(dial(request.address));
  channel.sendJson({ response: { requestId: request.id, statusCode: 200, body: true } });
  const response = await sent.reply;
  for (const part of ["a", "b", "c"]) {
    await realClock.advance(59_000);
    channel.send(Buffer.from(part), { fin: false });
    expect(String(await once(response, "data"))).toBe(part);
  }
  const broken = once(response, "error");
  await realClock.advance(60_000);
  expect((await broken)[0].code).toBe("ECONNRESET");
});

test("a slow reader of a response stops the listener", async () => {
  const { listen, startRequest, namespace } = await useRelay();
  const listener = await listen();
  const sent = startRequest("/hc").end();
  const { request } = await listener.nextJson();
  const size = 48 * 1024 * 1024;
  const channel = await opened(dial(request.address, { generateMask: (mask) => mask.fill(0) }));
  respond(channel, request, {}, Buffer.alloc(size));
  let before = 0;
  await vi.waitFor(
    () => {
      const last = before;
      before = namespace.relay.live("hc").senders[0].bytesReceived;
      expect(last > 0 && last === before).toBe(true);
    },
    { interval: 30, timeout: 5000 },
  );
  expect(before).toBeLessThan(size / 2);
  expect((await sent.whole()).body.length).toBe(size);
});

test("pipelined requests are answered in order", async () => {
  const { listen, port } = await useRelay();
  const listener = await listen({ path: "open" });
  const socket = connect(port, "127.0.0.1");
  socket.write(
    "GET /open/1 HTTP/1.1\r\nHost: a\r\n\r\nGET /open/2 HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n",
  );
  for (let count = 0; count < 2; count++) {
    const { request } = await listener.nextJson();
    respond(listener, request, {}, request.requestTarget);
  }
  expect(await text(socket)).toMatch(/\/open\/1HTTP.*\/open\/2$/s);
});

test("a listener's headers stay text, and cannot reach the portal's origin", async () => {
  const { listen, request } = await useRelay();
  const listener = await listen();
  const reply = request("/hc/page");
  const responseHeaders = {
    "X-Text": "a\r\nX-Evil: 1\0€",
    "Bad Name:": "x",
    "Content-Disposition": "attachment; filename=é€",
    "Content-Security-Policy": "sandbox allow-scripts allow-same-origin",
    "Content-Security-Policy-Report-Only": "report-uri /a;img-src 'none', Report-Uri\t/b",
    "Service-Worker-Allowed": "/",
    "Clear-Site-Data": '"*"',
    "Access-Control-Allow-Origin": "*",
    "Transfer-Encoding": "gzip",
    "Set-Cookie": ["a=1; Path=/_portal; Domain=example.com; HttpOnly", "b=2; path=/hc/page"],
  };
  respond(
    listener,
    (await listener.nextJson()).request,
    { statusDescription: "Ok\r\nX-Evil: 2", responseHeaders },
    "<p>",
  );
  const { reason, headers } = await reply;
  const { date, via, connection, ...others } = headers;
  const bytes = (wide) => Buffer.from(wide).toString("latin1");
  expect([reason, others]).toEqual([
    "Ok  X-Evil: 2",
    {
      "x-text": `a  X-Evil: 1 ${bytes("€")}`,
      "content-disposition": `attachment; filename=é${bytes("€")}`,
      "content-security-policy": "sandbox allow-scripts allow-same-origin, sandbox; connect-src 'none'",
      "content-security-policy-report-only": ";img-src 'none',",
      "set-cookie": ["a=1; HttpOnly; Path=/hc", "b=2; Path=/hc/page"],
      "x-content-type-options": "nosniff",
      "referrer-policy": "no-referrer",
      "content-length": "3",
    },
  ]);
});

test("a hybrid connection never gets the requests that carry the host's own tokens", async () => {
  const hybridConnections = ["metrics", "subscriptions"].map((name) => ({
    name,
    requiresClientAuthorization: false,
  }));
  const { request, host } = await useRelay({ hybridConnections });
  const headers = { authorization: `Bearer ${host.adminToken.current}` };
  for (const path of ["/metrics", "/subscriptions?api-version=2022-12-01", "/$busway/namespaces"]) {
    expect([path, (await request(path, { key: "", headers })).status]).toEqual([path, 200]);
  }
  expect((await request("/metrics/mine", { key: "" })).status).toBe(502);
});
