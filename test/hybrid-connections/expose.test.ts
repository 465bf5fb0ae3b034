import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { keyEntrance } from "../../src/cli/expose/entrance.ts";
import { readTarget, Service } from "../../src/cli/expose/service.ts";
import { systemClock } from "../../src/time/clock.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { hostApi, http, useHost } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";
import { commandFor, spawnBusway } from "../support/command.ts";
import { useExposure, useSender, useService } from "./support.ts";

const OPEN = { name: "edge", hybridConnections: [{ name: "web", requiresClientAuthorization: false }] };

async function useExposed(onRequest, basePath = "") {
  const { bus } = await useBusway();
  const { port, connectionString } = await bus.createNamespace(OPEN);
  const service = await useService(onRequest);
  const exposure = await useExposure(connectionString, "web", service.url + basePath);
  const call = (method, path, options = {}) => http(port, method, path, options);
  const begin = (method, path) =>
    request({ host: "127.0.0.1", port, method, path, agent: false }).on("error", () => {});
  const connect = (suffix, ...rest) =>
    useSender(`ws://127.0.0.1:${port}/$hc/web${suffix}sb-hc-action=connect`, ...rest);
  return { bus, service, call, begin, connect, ...exposure };
}

async function mirror(incoming, response) {
  const { method, url, headers } = incoming;
  const body = (await buffer(incoming)).toString();
  response.writeHead(201, { "content-type": "application/json", "set-cookie": ["a=1", "b=2"] });
  response.end(JSON.stringify({ method, url, headers, body }));
}

describe("HTTP", () => {
  test("a request reaches the service under its address, and the answer comes back", async () => {
    const { call, service } = await useExposed(mirror, "/api");
    const { status, headers, body } = await call("POST", "/web/a%20b?x=1", {
      body: "hello",
      headers: { "x-own": "1" },
    });
    expect([status, headers["set-cookie"]]).toEqual([201, ["a=1; Path=/web", "b=2; Path=/web"]]);
    expect(body).toMatchObject({ method: "POST", url: "/api/a%20b?x=1", body: "hello" });
    expect(body.headers).toMatchObject({
      host: new URL(service.url).host,
      "x-own": "1",
      "content-length": "5",
    });
  });

  test("a large body keeps its length and its bytes, both ways", async () => {
    const lengths = [];
    const { begin } = await useExposed((incoming, response) => {
      lengths.push(incoming.headers["content-length"]);
      incoming.pipe(response);
    });
    const sent = randomBytes(3_000_000);
    const [response] = await once(begin("PUT", "/web").end(sent), "response");
    expect([(await buffer(response)).equals(sent), lengths]).toEqual([true, ["3000000"]]);
  });

  test("each piece of a body is passed on before the next is sent", async () => {
    const { begin } = await useExposed((incoming, response) => incoming.pipe(response));
    const outgoing = begin("POST", "/web");
    outgoing.write("first");
    const [response] = await once(outgoing, "response");
    expect(String(await once(response, "data"))).toBe("first");
    outgoing.write("second");
    expect(String(await once(response, "data"))).toBe("second");
  });

  test("a sender that leaves ends the service's response, and a service that fails breaks the sender's", async () => {
    const responses = [];
    const { begin } = await useExposed(
      (_incoming, response) => responses.push(response) && response.write("event"),
    );
    const [left] = await once(begin("GET", "/web").end(), "response");
    left.destroy();
    await once(responses[0], "close");

    const [broken] = await once(begin("GET", "/web").end(), "response");
    responses[1].destroy();
    await expect(buffer(broken)).rejects.toThrow("aborted");
  });

  test("a sender that leaves before a long response is not held against the service", async () => {
    const { begin, call, service, notes, bus } = await useExposed((incoming, response) => {
      if (incoming.url !== "/late") response.end();
    });
    const outgoing = begin("GET", "/web/late").end();
    const [, response] = await once(service.server, "request");
    outgoing.destroy();
    const senders = async () =>
      (await hostApi(bus)("GET", "/namespaces/edge/hybrid-connections/web")).body.senderCount;
    await expect.poll(senders, { interval: 2 }).toBe(0);
    response.write("event");
    await once(response, "close");
    expect([(await call("GET", "/web")).status, notes]).toEqual([200, []]);
  });

  test("a service that is down gives 502, and only the operator is told its address", async () => {
    const { call, connect, service, notes } = await useExposed(mirror);
    service.server.close();
    expect(await call("GET", "/web")).toMatchObject({
      status: 502,
      body: "The exposed service did not answer.\n",
    });
    await expect(connect("?")).rejects.toThrow("502");
    expect(notes).toEqual([`The service at ${service.url}/ does not answer (ECONNREFUSED).`]);
  });
});

describe("only the address given is reached", () => {
  test("whatever path, host or redirect is supplied", async () => {
    const strays = [];
    const other = await useService((incoming, response) => strays.push(incoming.url) && response.end());
    const otherHost = new URL(other.url).host;
    const { call, service } = await useExposed((incoming, response) => {
      const location = incoming.headers["x-go"];
      return location ? response.writeHead(302, { location }).end() : mirror(incoming, response);
    });

    const headers = {
      host: otherHost,
      "x-forwarded-host": otherHost,
      "x-forwarded-for": "x",
      "x-original-url": "/x",
    };
    const { body } = await call("GET", `/web//${otherHost}/x`, { headers });
    expect(body.url).toBe(`/${otherHost}/x`);
    expect(JSON.stringify({ ...body.headers, via: undefined })).not.toMatch(new RegExp(`${otherHost}|"/?x"`));

    const redirect = async (location) =>
      (await call("GET", "/web", { headers: { "x-go": location } })).headers.location;
    expect(await redirect(`${other.url}/x`)).toBe(`${other.url}/x`);
    expect(await redirect(`${service.url}/login?a=1`)).toBe("/web/login?a=1");
    expect(strays).toEqual([]);
  });

  test("a body cannot pass for a second request", async () => {
    const { call } = await useExposed(mirror, "/api");
    const body = "GET /private HTTP/1.1\r\nHost: a\r\n\r\n";
    const answer = await call("GET", "/web", { body, headers: { "transfer-encoding": "chunked" } });
    expect(answer.body).toMatchObject({ url: "/api", body });
  });

  test.each([
    ["/eu/web", "/api/"],
    ["/EU//w%65b/a?b=../c", "/api/a?b=../c"],
    ["/eu/web%2Fpublic/private", undefined],
    ["/eu%2Fweb/public/private", undefined],
    ["/eu/web/a..b/...c", "/api/a..b/...c"],
    ["/eu/web/\\host/#a", "/api/host/%23a"],
    ...["..", "%2e%2E", "%252e%252e", "a%2f..%2f..", "..%5cx", "..;", "..%00", "..%20"].map((part) => [
      `/eu/web/${part}/x`,
      undefined,
    ]),
  ])("%s leads to %s", (target, path) => {
    expect(new Service(readTarget("localhost:1/api/"), "eu/web").pathFor(target)).toBe(path);
  });
});

test("a WebSocket gets the service's subprotocol, messages, close code and refusal", async () => {
  const { connect, service } = await useExposed(mirror, "/live");
  const server = new WebSocketServer({
    server: service.server,
    handleProtocols: () => "second",
    verifyClient: ({ req }, done) => done(req.url === "/live/chat?room=1", 403),
  });
  server.on("connection", (socket) => socket.on("message", (data, binary) => socket.send(data, { binary })));
  const accepted = once(server, "connection");

  const sender = await connect("/chat?room=1&", ["first", "second"]);
  expect(sender.protocol).toBe("second");
  for (const [sent, binary] of [
    [Buffer.from("héllo"), false],
    [randomBytes(1_000_000), true],
  ]) {
    sender.send(sent, { binary });
    const [received, isBinary] = await once(sender, "message");
    expect([received.equals(sent), isBinary]).toEqual([true, binary]);
  }
  const [served] = await accepted;
  sender.close(4001, "done");
  expect((await once(served, "close")).map(String)).toEqual(["4001", "done"]);
  await expect(connect("/other?")).rejects.toThrow("403");
});

describe("the control channel", () => {
  async function useTimed() {
    const clock = new ManualClock(Date.now());
    const host = await useHost({ clock: "manual" }, { realClock: clock });
    const namespace = await host.namespaces.create(OPEN);
    const service = await useService(mirror);
    const { notes } = await useExposure(host.connectionString("edge"), "web", service.url, clock);
    const status = async () => (await http(namespace.port, "GET", "/web")).status;
    return { clock, namespace, notes, status };
  }

  test("outlives its first token", async () => {
    const { clock, notes, status } = await useTimed();
    for (let step = 0; step < 150; step++) {
      await clock.advance(30_000);
      expect(await status()).toBe(201);
    }
    expect(notes).toEqual([]);
  });

  test("comes back by itself, and says once why it cannot", async () => {
    const { clock, namespace, notes, status } = await useTimed();
    const described = namespace.hybridConnections.get("web");
    const lastNote = () => clock.advance(5000).then(() => notes.at(-1));
    await namespace.hybridConnections.delete("web");
    await expect.poll(lastNote, { interval: 5 }).toMatch(/answered 404/);
    await namespace.hybridConnections.put([described]);
    await expect.poll(lastNote, { interval: 5 }).toBe("Listening now.");
    expect([notes.length, await status()]).toEqual([3, 201]);
  });

  test("is not tried again with a key that never worked", async () => {
    const { bus } = await useBusway();
    const { connectionString } = await bus.createNamespace(OPEN);
    const wrong = connectionString.replace("SharedAccessKey=", "SharedAccessKey=x");
    await expect(useExposure(wrong, "web", "1")).rejects.toThrow("The relay answered 401");
  });
});

test("addresses and connection strings are read as people type them, or refused by name", () => {
  const targets = ["3000", ":3000", " localhost:3000 ", "WS://localhost:3000"].map(
    (text) => readTarget(text).href,
  );
  expect(new Set(targets)).toEqual(new Set(["http://localhost:3000/"]));
  for (const text of ["", "file:///a", "http://a:b@localhost", "localhost:1/?a", "99999"])
    expect(() => readTarget(text)).toThrow("--to must be");

  const read = (text) => () => keyEntrance(text, "web", systemClock).url;
  const key = "sharedaccesskeyname=a; SharedAccessKey=b=;";
  expect(read(`Endpoint=sb://bus.example/;${key}EntityPath=WEB`)()).toBe("https://bus.example/web");
  expect(read(`Endpoint=sb://bus.example;${key}UseDevelopmentEmulator=true`)).toThrow("needs TLS");
  expect(read(`Endpoint=sb://localhost;${key}EntityPath=other`)).toThrow("is for 'other'");
  expect(read(key)).toThrow("no usable Endpoint");
});

test("one command makes all that it needs, and its token only sends", async () => {
  const { bus } = await useBusway();
  const service = await useService(mirror);
  const { env, json, run } = commandFor(bus);
  const { child, ended } = spawnBusway(["relay", "expose", "web", "--to", service.url, "--json"], { env });
  const { url, token, namespace } = JSON.parse(await once(createInterface(child.stdout), "line"));
  const { port } = new URL(url);

  expect((await http(port, "GET", "/web/a")).status).toBe(401);
  const headers = { ServiceBusAuthorization: token };
  expect((await http(port, "GET", "/web/a", { headers })).body.url).toBe("/a");
  await expect(
    useSender(`ws://127.0.0.1:${port}/$hc/web?sb-hc-action=listen`, [], { headers }),
  ).rejects.toThrow("403");
  expect(await json(["relay", "list"])).toMatchObject([{ name: "web", namespace, listenerCount: 1 }]);
  expect((await hostApi(bus)("GET", "/namespaces/relay")).body.kind).toBe("Relay");

  expect((await run(["relay", "expose", "health", "--to", "1"])).stderr).toContain("answers /health itself");

  child.kill("SIGTERM");
  expect(await ended).toEqual({ code: 0, stderr: "" });
});
