import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { startBusway } from "../../src/index.ts";
import { useBusway, useClient } from "../support/busway.ts";
import { configFile, freePort, holdPort, http, peekBodies, send } from "./support.ts";

test("starts with a connection string that works, and a certificate authority on disk", async () => {
  const { bus } = await useBusway({ config: "examples/Config.json" });
  expect(bus.url).toBe(`http://localhost:${bus.port}`);
  expect(bus.connectionString.replace(/Key=[\w+/]{43}=/, "Key=K")).toBe(
    `Endpoint=sb://localhost:${bus.port};SharedAccessKeyName=RootManageSharedAccessKey;` +
      "SharedAccessKey=K;UseDevelopmentEmulator=true",
  );
  await send(bus.connectionString, "orders", "hello");
  expect(await peekBodies(bus.connectionString, "orders")).toEqual(["hello"]);

  const health = await http(bus.port, "GET", "/health", { ca: readFileSync(bus.caFile) });
  expect(health).toMatchObject({ status: 200, body: { status: "healthy" } });
});

test("the manual clock is the brokers' clock, in every namespace", async () => {
  const { bus, clock } = await useBusway();
  const { connectionString } = await bus.createNamespace({ name: "sales", queues: [{ name: "orders" }] });
  const client = useClient(connectionString);
  await client.createSender("orders").scheduleMessages({ body: "later" }, new Date(clock.now() + 3_600_000));
  await clock.advance(3_600_000);
  const [message] = await client.createReceiver("orders").receiveMessages(1);
  expect(message.body).toBe("later");
});

test("the real clock cannot be advanced", async () => {
  const { clock } = await useBusway({ clock: "real" });
  await expect(clock.advance(1)).rejects.toThrow("Only a manual clock");
});

test("a process ends by itself after close(), though clients are still connected", async () => {
  const program = `
    import { once } from "node:events";
    import { connect } from "node:net";
    import { startBusway } from "./dist/index.js";
    const bus = await startBusway({ queues: [{ name: "orders", autoDeleteOnIdle: "PT5M" }] });
    const { port } = await bus.createNamespace({ name: "sales" });
    const openings = ["GET /orders HTTP/1.1\\r\\nHost: a\\r\\n\\r\\n", "AMQP\\x03\\x01\\0\\0"];
    const sockets = openings.map((opening) => connect(port).on("error", () => {}).setNoDelay(true));
    for (const [index, socket] of sockets.entries()) socket.write(openings[index]);
    await Promise.all(sockets.map((socket) => once(socket, "data")));
    await bus.close();
    await bus.close();
    console.log("closed");`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], {
    timeout: 10_000,
  });
  expect(stdout).toBe("closed\n");
});

test("a start that fails frees the ports that it had opened", async () => {
  const [free, taken] = [await freePort(), await holdPort()];
  await expect(startBusway({ port: [free, taken.port] })).rejects.toThrow(/port is in use.*--port/);
  expect((await holdPort(free)).port).toBe(free);
});

test.each([
  [{ prot: 1 }, "Did you mean 'port'?"],
  [{ port: 65_536 }, "65536 is not a port"],
  [{ port: [4000, 4000] }, "The port 4000 is given twice"],
  [{ clock: "fake" }, "There is no clock 'fake'"],
  [{ data: "" }, "--data is empty"],
  [{ host: "" }, "--host is empty"],
  [{ publicUrl: "bus.example.com" }, "Give a scheme, a host"],
  [{ publicUrl: "https://example.com/bus" }, "Give a scheme, a host"],
  [{ publicUrl: "http://bus.example.com" }, "TLS is required off loopback"],
  [{ tlsCert: "tls.crt" }, "--tls-cert needs --tls-key"],
  [{ openidAudience: "api://bus" }, "--openid-audience needs --openid-issuer"],
  [{ allowedOrigins: ["app.example.com"] }, "is not an origin"],
  [{ trustedProxies: ["balancer"] }, "is not an address"],
  [{ adminTokenFile: "missing-token" }, "Cannot read --admin-token-file 'missing-token' (ENOENT)"],
  [{ namespacePorts: { nobody: 0 } }, "--namespace-port names 'nobody'"],
  [{ queues: [{ name: "orders", lockDuration: "1m" }] }, "queues[0].lockDuration: "],
])("refuses %j", async (options, text) => {
  await expect(startBusway(options)).rejects.toThrow(text);
});

test("the caller's own entities join those of the config file", async () => {
  const { bus } = await useBusway({ config: configFile({ sales: ["orders"] }), queues: [{ name: "extra" }] });
  expect(await peekBodies(bus.connectionString, "orders")).toEqual([]);
  expect(await peekBodies(bus.connectionString, "extra")).toEqual([]);
});
