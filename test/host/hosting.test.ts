import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import rhea from "rhea";
import { expect, onTestFinished, test, vi } from "vitest";
import WebSocket from "ws";
import { Handshakes } from "../../src/host/transport/handshakes.ts";
import { selfSigned, startIssuer, temporaryFolder, writePair } from "../auth/support.ts";
import { useBusway } from "../support/busway.ts";
import { hostApi, http, openAmqp } from "./support.ts";

const queues = [{ name: "orders" }];

/** Makes every connection appear to come from another machine. */
function comeFrom(address) {
  const { accept } = Handshakes.prototype;
  const spy = vi.spyOn(Handshakes.prototype, "accept").mockImplementation(function (socket) {
    return accept.call(this, Object.defineProperty(socket, "remoteAddress", { value: address }));
  });
  onTestFinished(() => spy.mockRestore());
}

test("--public-url sets the advertised addresses, the allowed hosts and the certificate's names", async () => {
  const { bus } = await useBusway({ publicUrl: "https://sales.example.com:8443", queues });
  const sales = await bus.createNamespace({ name: "Sales" });
  expect(bus.url).toBe("https://sales.example.com:8443");
  expect(bus.connectionString).toMatch(/^Endpoint=sb:\/\/sales\.example\.com:8443;.*Key=[^;]+$/);
  expect(sales.connectionString).toMatch(/^Endpoint=sb:\/\/sales\.sales\.example\.com:8443;/);

  const ca = readFileSync(bus.caFile);
  const ask = (host) => hostApi(bus, { ca, headers: { host } })("GET", "/namespaces/$current");
  expect((await ask("sales.example.com:8443")).body.name).toBe("busway");
  expect((await ask("sales.sales.example.com")).body.name).toBe("Sales");
  expect((await ask("nobody.sales.example.com")).body.error.message).toContain("'nobody' could not be found");

  const { token } = (await hostApi(bus)("POST", "/namespaces/busway/tokens", { role: "Owner" })).body;
  const entry = await http(bus.port, "GET", "/orders", { headers: { authorization: `Bearer ${token}` } });
  expect(entry.body).toContain("<id>https://sales.example.com:8443/orders");

  const hostname = "nobody.sales.example.com";
  const unknown = openAmqp(bus.port, bus.connectionString, { hostname, sasl_init_hostname: hostname });
  await expect(unknown).rejects.toThrow();
});

test("under a public address, which has no subdomains, a namespace is advertised by its port", async () => {
  const { bus } = await useBusway({ publicUrl: "https://192.0.2.7:8443" });
  const sales = await bus.createNamespace({ name: "sales" });
  expect(sales.url).toBe(`https://192.0.2.7:${sales.port}`);
});

test("off loopback, only /health answers without TLS", async () => {
  const { bus } = await useBusway();
  comeFrom("192.0.2.9");
  expect((await http(bus.port, "GET", "/health")).status).toBe(200);
  for (const path of ["/$busway/namespaces", "/orders", "/health?api-version=2021-05"]) {
    const refused = await http(bus.port, "GET", path, {
      headers: { authorization: `Bearer ${bus.adminToken}` },
    });
    expect([refused.status, refused.body.error.message]).toEqual([
      403,
      expect.stringContaining("TLS is required"),
    ]);
  }
  await expect(openAmqp(bus.port, bus.connectionString)).rejects.toThrow();

  const ca = readFileSync(bus.caFile);
  expect((await hostApi(bus, { ca })("GET", "/namespaces")).status).toBe(200);
  await openAmqp(bus.port, bus.connectionString, { transport: "tls", servername: "localhost", ca });
});

test.each([
  ["192.0.2.9", "sales"],
  ["127.0.0.1", "busway"],
])("forwarded headers from %s choose the namespace %s", async (address, name) => {
  const { bus } = await useBusway({ publicUrl: "https://bus.example.com", trustedProxies: ["192.0.2.0/24"] });
  await bus.createNamespace({ name: "sales" });
  comeFrom(address);
  const api = hostApi(bus, { headers: { "x-forwarded-host": "sales.bus.example.com" } });
  expect((await api("GET", "/namespaces/$current")).body.name).toBe(name);
});

test("--tls-cert and --tls-key take the place of the local authority", async () => {
  const pair = selfSigned({ host: "bus.example.com" });
  const { certFile, keyFile } = writePair(temporaryFolder(), pair);
  const { bus } = await useBusway({
    publicUrl: "https://bus.example.com",
    tlsCert: certFile,
    tlsKey: keyFile,
  });
  const api = hostApi(bus, { ca: pair.cert, headers: { host: "bus.example.com" } });
  expect((await api("GET", "/namespaces")).status).toBe(200);
});

test("the named OpenID issuer's tokens open the default namespace", async () => {
  const issuer = await startIssuer();
  const { bus } = await useBusway({ queues, openidIssuer: issuer.url, openidAudience: "api://bus" });
  const sales = await bus.createNamespace({ name: "sales", queues });
  const token = await issuer.sign({ aud: "api://bus", roles: ["Azure Service Bus Data Sender"] });
  const post = (port) =>
    http(port, "POST", "/orders/messages", { headers: { authorization: `Bearer ${token}` } });
  expect([(await post(bus.port)).status, (await post(sales.port)).status]).toEqual([201, 401]);
});

test("a page of another origin is refused unless it is allowed", async () => {
  const { bus } = await useBusway({ allowedOrigins: ["https://app.example.com/"] });
  const from = (origin) => hostApi(bus, { headers: { origin } })("GET", "/namespaces");
  expect((await from("https://other.example.com")).status).toBe(403);
  expect((await from(`http://127.0.0.1:${bus.port}`)).status).toBe(200);
  const cors = { "access-control-allow-origin": "https://app.example.com" };
  expect(await from("https://app.example.com")).toMatchObject({ status: 200, headers: cors });

  const preflight = { origin: "https://app.example.com", "access-control-request-method": "POST" };
  expect(await http(bus.port, "OPTIONS", "/orders/messages", { headers: preflight })).toMatchObject({
    status: 204,
    headers: cors,
  });

  const url = `ws://127.0.0.1:${bus.port}/$servicebus/websocket`;
  const refused = new WebSocket(url, "amqp", { origin: "https://other.example.com" });
  await expect(once(refused, "open")).rejects.toThrow("403");
});

test("AMQP over a WebSocket reaches the namespace whose port was dialled", async () => {
  const { bus } = await useBusway();
  const sales = await bus.createNamespace({ name: "sales" });
  const url = `ws://127.0.0.1:${sales.port}/$servicebus/websocket`;
  const connection_details = rhea.websocket_connect(WebSocket)(url, ["AMQPWSB10"], {});
  const connection = await openAmqp(sales.port, sales.connectionString, { connection_details });
  await Promise.all([once(connection, "connection_close"), bus.close()]);
});

test("an offer to upgrade to HTTP/2 is passed over, and the request served", async () => {
  const { bus } = await useBusway();
  const api = hostApi(bus, { headers: { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c" } });
  expect((await api("GET", "/namespaces")).status).toBe(200);
  expect((await api("POST", "/namespaces", { name: "sales" })).body.name).toBe("sales");
});

test("a request may name a whole URL", async () => {
  const { bus } = await useBusway({ queues });
  const { token } = (await hostApi(bus)("POST", "/namespaces/busway/tokens", { role: "Owner" })).body;
  const headers = { authorization: `Bearer ${token}` };
  const get = async (path) => (await http(bus.port, "GET", `http://localhost${path}`, { headers })).body;
  expect(await get("/orders?api-version=2021-05")).toContain("<QueueDescription");
  expect(await get("/health")).toEqual({ status: "healthy" });
});

test("a queue may be named health", async () => {
  const { bus } = await useBusway({ queues: [{ name: "health" }] });
  const { token } = (await hostApi(bus)("POST", "/namespaces/busway/tokens", { role: "Owner" })).body;
  const headers = { authorization: `Bearer ${token}` };
  expect((await http(bus.port, "GET", "/health?api-version=2021-05", { headers })).body).toContain(
    "<QueueDescription",
  );
});

test("the admin token is rotated without a restart", async () => {
  const { bus } = await useBusway();
  const before = hostApi(bus);
  const { body } = await before("POST", "/admin-token/rotate");
  expect(bus.adminToken).toBe(body.adminToken);
  expect((await before("GET", "/namespaces")).status).toBe(401);
  expect((await hostApi(bus)("GET", "/namespaces")).status).toBe(200);
});

test("an admin token in a file is rotated by writing the file, and none works without it", async () => {
  const adminTokenFile = join(temporaryFolder(), "token");
  const [first, second] = ["a".repeat(16), "b".repeat(16)];
  writeFileSync(adminTokenFile, `\ufeff${first}\r\n`);
  const { bus } = await useBusway({ adminTokenFile });
  const statusWith = async (adminToken) =>
    (await hostApi({ ...bus, adminToken })("GET", "/namespaces")).status;
  expect(await statusWith(first)).toBe(200);
  expect((await hostApi(bus)("POST", "/admin-token/rotate")).body.error.message).toContain(adminTokenFile);

  writeFileSync(adminTokenFile, second);
  expect([await statusWith(first), await statusWith(second)]).toEqual([401, 200]);
  writeFileSync(adminTokenFile, "");
  expect([await statusWith(""), await statusWith(second)]).toEqual([401, 401]);
  rmSync(adminTokenFile);
  expect(await statusWith(second)).toBe(401);
});
