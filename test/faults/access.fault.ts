/** The built command's defaults, as a client on its machine and one on another find them. */

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { signSas } from "../../src/auth/sas.ts";
import { temporaryFolder } from "../auth/support.ts";
import { configFile, keyOf } from "../host/support.ts";
import { canMakeNetwork, useNetwork } from "./access/network.ts";
import { figure } from "./support/run.ts";
import { startServer } from "./support/server.ts";

const SERVED = {
  health: 200,
  portal: 200,
  hostApi: 200,
  hostApiAsStranger: 401,
  hostApiPosingAsProxy: 200,
  resourceManager: 200,
  metrics: 200,
  metricsAsStranger: 401,
  send: 201,
  sendAsStranger: 401,
  webSocket: 101,
  amqp: "opened",
  amqpAsStranger: "refused",
};

function allEndIn(outcome) {
  const outcomes = Object.keys(SERVED).map((name) => [name, name.startsWith("amqp") ? "refused" : outcome]);
  return Object.fromEntries(outcomes);
}

async function serveIn(network, args) {
  const data = join(temporaryFolder(), "data");
  const config = configFile({ first: ["orders"], second: ["orders"] });
  const server = await startServer(["--data", data, "--config", config, ...args], {
    wrapper: network.wrapper,
  });
  const { port, caFile, adminToken } = server;
  const key = keyOf(server.connectionString);
  const signing = { resource: "sb://localhost/", keyName: "RootManageSharedAccessKey", key };
  const sas = signSas({ ...signing, expiresAtMs: Date.now() + 3_600_000 });
  return { server, data, target: { port, caFile, adminToken, key, sas } };
}

describe.skipIf(!canMakeNetwork())("in a network of its own", () => {
  test("by default nothing listens off loopback, and only the owner can read the data", async () => {
    const network = useNetwork();
    const { data, target } = await serveIn(network, []);
    expect(network.listening()).toContain("127.0.0.1");
    expect(network.listening().filter((address) => !["127.0.0.1", "[::1]"].includes(address))).toEqual([]);
    expect(await network.fromLoopback(target)).toEqual({
      plain: SERVED,
      secure: SERVED,
      proxyHeader: "refused",
    });
    const closed = allEndIn("ECONNREFUSED");
    expect(await network.fromOutside(target)).toEqual({
      plain: closed,
      secure: closed,
      proxyHeader: "ECONNREFUSED",
    });

    const paths = [data, ...readdirSync(data).map((name) => join(data, name))];
    expect(paths.filter((path) => (statSync(path).mode & 0o077) !== 0)).toEqual([]);
  });

  test("with --host 0.0.0.0, another machine needs both TLS and a credential", async () => {
    const network = useNetwork();
    const { server, target } = await serveIn(network, ["--host", "0.0.0.0"]);
    const plain = { ...allEndIn(403), health: 200 };
    expect(await network.fromOutside(target)).toEqual({ plain, secure: SERVED, proxyHeader: "refused" });
    expect((await network.fromLoopback(target)).plain).toEqual(SERVED);

    await server.stop();
    const log = server.log.join("\n");
    expect(log).toContain("Refused AMQP without TLS");
    for (const secret of [target.key, target.adminToken, target.sas]) expect(log).not.toContain(secret);
    figure("access", `${2 * Object.keys(SERVED).length + 1} tries from each side, each as promised`);
  });
});
