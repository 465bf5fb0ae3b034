/** A server under a cap on memory and time, and a bystander that sends and receives while it is tried. */

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { signSas } from "../../../src/auth/sas.ts";
import { saslInit } from "../../amqp/frames.ts";
import { RawClient } from "../../amqp/raw-client.ts";
import { temporaryFolder } from "../../auth/support.ts";
import { http, keyOf, openAmqp } from "../../host/support.ts";
import { startServer } from "../support/server.ts";
import { receiveAll, sendAll } from "../support/traffic.ts";

export const MIB = 2 ** 20;
export const KEY_NAME = "RootManageSharedAccessKey";
/** The system ends a server that passes one of these: all of its private memory, and its processor time. */
export const CAPS = {
  wrapper: ["prlimit", `--data=${1024 * MIB}`, "--cpu=180"],
  nodeFlags: ["--max-old-space-size=512"],
};
const MS_PER_TICK = 10;

function usageOf(pid) {
  const [userTicks, systemTicks] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15);
  const [, peakKib] = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
  return {
    cpuMs: (Number(userTicks) + Number(systemTicks)) * MS_PER_TICK,
    peakMib: Math.round(peakKib / 1024),
  };
}

export async function useCappedServer(args = []) {
  const server = await startServer(["--data", temporaryFolder(), ...args], CAPS);
  const { port, pid, connectionString, adminToken } = server;
  for (const name of ["q", "bystander"]) await server.admin.createQueue(name);
  const bystander = await openAmqp(port, connectionString);
  onTestFinished(() => bystander.socket?.destroy());
  const key = keyOf(connectionString);
  const token = signSas({
    resource: "sb://localhost/",
    keyName: KEY_NAME,
    key,
    expiresAtMs: Date.now() + 3_600_000,
  });

  async function roundTrip() {
    const startMs = performance.now();
    await sendAll(bystander, "bystander", [1], 100);
    await receiveAll(bystander, "bystander", 1);
    return Math.round(performance.now() - startMs);
  }

  /** Gives the work's result, what it cost the server, and the bystander's longest wait meanwhile. */
  async function measure(work) {
    // Sets the peak back to the present use.
    writeFileSync(`/proc/${pid}/clear_refs`, "5");
    const before = usageOf(pid);
    let [isDone, waitMs] = [false, 0];
    async function watch() {
      for (; !isDone; await sleep(100)) waitMs = Math.max(waitMs, await roundTrip());
    }
    const [result] = await Promise.all([work().finally(() => (isDone = true)), watch()]);
    const { cpuMs, peakMib } = usageOf(pid);
    await roundTrip();
    expect(server.log.filter((line) => /"level":(50|"error")/.test(line))).toEqual([]);
    return { result, waitMs, peakMib, cpuMs: cpuMs - before.cpuMs };
  }

  const sockets = [];
  onTestFinished(() => hangUp());
  function hangUp() {
    for (const socket of sockets.splice(0)) socket.destroy();
  }
  async function dial(to = port) {
    const socket = connect(to, "127.0.0.1").on("error", () => {});
    sockets.push(socket);
    await once(socket, "connect");
    return socket;
  }

  const request = (method, path, authorization, type, body, headers = {}) =>
    http(port, method, path, { body, headers: { authorization, "content-type": type, ...headers } });
  const asAdmin = (method, path, body) =>
    request(
      method,
      path,
      `Bearer ${adminToken}`,
      "application/json",
      typeof body === "string" ? body : JSON.stringify(body),
    );
  return {
    ...server,
    ...{ measure, dial, hangUp, token, asAdmin },
    withKey: (method, path, type, body, headers) => request(method, path, token, type, body, headers),
    signedIn: async () => new RawClient(await dial()).handshake(saslInit("PLAIN", `\0${KEY_NAME}\0${key}`)),
    deploy: (content) =>
      asAdmin("POST", "/$busway/deployments", {
        template: { name: "main.json", content: JSON.stringify(content) },
      }),
  };
}

export const count = (length, item) => Array.from({ length }, (_, at) => item(at));
export const costsOf = ({ cpuMs, peakMib, waitMs }) =>
  `${cpuMs} ms of processor, peak ${peakMib} MiB, bystander ${waitMs} ms`;
