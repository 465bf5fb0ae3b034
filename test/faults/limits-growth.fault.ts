/** Below the limits, ten times the job may take ten times as much, and no more. */

import { expect, test } from "vitest";
import { int, stringMap } from "../../src/amqp/values.ts";
import { attachFields, encodeMessage, frame, WINDOWS } from "../amqp/frames.ts";
import { child, NAMESPACES, namespace, queue, sqlRule, template } from "../templates/support.ts";
import { BATCH, sendInFrames } from "./limits/excesses.ts";
import { costsOf, count, MIB, useCappedServer } from "./limits/rig.ts";
import { figure, isShort } from "./support/run.ts";

/** Twice the job's growth: a larger heap costs more to collect. A cost that is quadratic would show as 100. */
const GROWTH_MAX = 20;
/** The system counts processor time in ticks, too coarse for a smaller job. */
const MEASURABLE_MS = 30;

const shop = (resources) => template([namespace("shop", { sku: { name: "Standard" } }), ...resources]);
const succeed = async (answer) =>
  expect((await answer).status, JSON.stringify((await answer).body).slice(0, 500)).toBeLessThan(300);
const deploying = (content) => (server, size) => succeed(server.deploy(content(size)));
const queues = (size) => shop(count(size, (at) => queue(`shop/q${at}`)));

async function redeploy(server, size) {
  await deploying(queues)(server, size);
  await deploying(queues)(server, size);
}

const chain = (size) =>
  shop(
    count(size, (at) => queue(`shop/q${at}`, {}, { dependsOn: [at ? `q${at - 1}` : `${NAMESPACES}/shop`] })),
  );
const rules = (size) =>
  shop([
    child("topics", "shop/t"),
    child("topics/subscriptions", "shop/t/s"),
    ...count(size, (at) => sqlRule(`shop/t/s/r${at}`, `n = ${at}`)),
  ]);

async function links(server, size) {
  const client = await server.signedIn();
  const sessions = count(size, (at) => frame("begin", { ...WINDOWS, channel: at + 1 }));
  client.write(
    ...sessions,
    ...count(size, (at) => frame("attach", { ...attachFields(0, true, "q"), channel: at + 1 })),
  );
  expect((await client.next("attach", { channel: size })).source).not.toBeNull();
}

async function connections(server, size) {
  for (let opened = 0; opened < size; opened += 50) await Promise.all(count(50, server.signedIn));
}

const sending = (sections, times) => async (server, size) => {
  await server.admin.updateQueue({
    ...(await server.admin.getQueue("q")),
    maxMessageSizeInKilobytes: 102_400,
  });
  const client = await server.signedIn();
  const { handle } = await client.sender("q");
  const bytes = encodeMessage(sections(size));
  for (let deliveryId = 0; deliveryId < times; deliveryId++) {
    expect((await sendInFrames(client, handle, bytes, { deliveryId })).kind).toBe("accepted");
  }
};
const properties = (size) => ({
  application: stringMap(Object.fromEntries(count(size, (at) => [`p${at}`, int(at)]))),
  value: "",
});

async function batches(server, size) {
  const body = JSON.stringify(count(size, (at) => ({ Body: "x", UserProperties: { at } })));
  for (let sent = 0; sent < 10; sent++) await succeed(server.withKey("POST", "/q/messages", BATCH, body));
}

async function byteAtATime(server, size) {
  const socket = await server.dial();
  socket.write(
    `POST /q/messages HTTP/1.1\r\nHost: localhost\r\nAuthorization: ${server.token}\r\nTransfer-Encoding: chunked\r\n\r\n`,
  );
  socket.write(`${"1\r\na\r\n".repeat(size)}0\r\n\r\n`);
  expect(String(await new Promise((resolve) => socket.once("data", resolve)))).toMatch(/^HTTP\/1.1 201/);
}

const JOBS = [
  ["messages in each of 10 HTTP batches", 450, batches],
  ["connections", 450, connections],
  ["sessions, each with a receiver", 490, links],
  ["MiB in a message", 9, sending((size) => ({ data: Buffer.alloc(size * MIB) }), 1)],
  ["properties in each of 100 messages", 400, sending(properties, 100)],
  ["chunks of one byte in an HTTP body", 100_000, byteAtATime],
  ["queues, deployed twice", 1000, redeploy],
  ["queues that each depend on the last", 1000, deploying(chain)],
  ["SQL rules, deployed", 199, deploying(rules)],
];

test.each(isShort ? JOBS.slice(0, 1) : JOBS)("%s", async (name, usualSize, job) => {
  const costs = [];
  for (const size of [usualSize, 10 * usualSize]) {
    const server = await useCappedServer();
    costs.push(await server.measure(() => job(server, size)));
    figure("limits", `${size} ${name}: ${costsOf(costs.at(-1))}`);
    await server.stop("SIGKILL");
  }
  const [usual, large] = costs;
  expect(large.cpuMs).toBeLessThan(GROWTH_MAX * Math.max(usual.cpuMs, MEASURABLE_MS));
});
