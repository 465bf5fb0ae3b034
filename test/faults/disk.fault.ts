/** A full disk, on a real file system. The user's folder is on it too, as it usually is. */

import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { configFile, openAmqp } from "../host/support.ts";
import { useClient } from "../support/busway.ts";
import { figure, sized } from "./support/run.ts";
import { startServer } from "./support/server.ts";
import { canMount, useSmallDisk } from "./support/small-disk.ts";
import { messageOf, receiveAll, refusalOf, sendAll } from "./support/traffic.ts";

const FULL = { condition: "amqp:resource-limit-exceeded", message: expect.stringMatching(/disk .* is full/) };
const DISK_MIB = sized(64, 16);
const numbers = (count) => Array.from({ length: count }, (_, id) => id);

async function useServerOn(disk) {
  const queues = ["orders", { Name: "carts", Properties: { RequiresSession: true } }];
  const args = ["--data", join(disk.root, "data"), "--config", configFile({ busway: queues })];
  const server = await startServer(args, { env: { BUSWAY_HOME: join(disk.root, "home") } });
  const connection = await openAmqp(server.port, server.connectionString);
  connection.on("disconnected", () => {});
  const countLogged = (text) => server.log.filter((line) => line.includes(text)).length;
  return { ...server, connection, countLogged };
}

/** Keeps many sends in flight until one is refused. */
function sendUntilRefused({ connection }, size) {
  const sender = connection.open_sender("orders");
  const windowSize = Math.min(200, Math.ceil(2 ** 22 / size));
  const accepted = [];
  const waiting = new Map();
  let nextId = 0;
  let refusal: Error | undefined;
  return new Promise((resolve, reject) => {
    function sendMore() {
      while (!refusal && waiting.size < windowSize && sender.sendable()) {
        waiting.set(sender.send(messageOf(nextId, size)), nextId++);
      }
      if (refusal && waiting.size === 0) resolve({ accepted, refusal });
    }
    sender.on("sendable", sendMore).on("sender_error", () => reject(refusalOf(sender.error)));
    sender.on("settled", ({ delivery }) => {
      const { error } = delivery.remote_state;
      if (error) refusal ??= refusalOf(error);
      else accepted.push(waiting.get(delivery));
      waiting.delete(delivery);
      sendMore();
    });
  });
}

describe.runIf(canMount)("a full disk", () => {
  test.each(sized([300, 10_000, 200_000], [10_000]))(
    "refuses sends of %i bytes, drains on one link, and takes as much again",
    async (size) => {
      const server = await useServerOn(await useSmallDisk(size < 1000 ? 16 : DISK_MIB));
      const counts = [];
      for (let round = 0; round < sized(5, 2); round++) {
        const { accepted, refusal } = await sendUntilRefused(server, size);
        expect(refusal).toMatchObject(FULL);
        expect(await receiveAll(server.connection, "orders", accepted.length)).toEqual(accepted);
        counts.push(accepted.length);
      }
      figure("disk", `messages of ${size} bytes taken in each filling: ${counts.join(", ")}`);
      expect(Math.min(...counts)).toBeGreaterThan(counts[0] * 0.8);
      expect(server.countLogged("A commit failed")).toBe(0);
      expect(server.countLogged("The disk is full")).toBeLessThanOrEqual(counts.length);
    },
  );

  test("that another program keeps full still drains, and freeing it needs no restart", async () => {
    const disk = await useSmallDisk(DISK_MIB);
    const server = await useServerOn(disk);
    const ids = numbers(sized(20_000, 2000));
    await sendAll(server.connection, "orders", ids, 1000);
    disk.fill();
    const filling = setInterval(disk.fill, 50);
    onTestFinished(() => clearInterval(filling));

    const { accepted, refusal } = await sendUntilRefused(server, 1000);
    expect(refusal).toMatchObject(FULL);
    const all = [...ids, ...accepted];
    expect(await receiveAll(server.connection, "orders", all.length)).toEqual(all);
    expect(server.countLogged("A commit failed")).toBe(0);

    clearInterval(filling);
    disk.free();
    const more = numbers(DISK_MIB * 5);
    await sendAll(server.connection, "orders", more, 100_000);
    expect(await receiveAll(server.connection, "orders", more.length)).toEqual(more);
    expect(server.countLogged("The disk has room again")).toBeGreaterThan(0);
  });

  test("refuses a large message, a schedule and a state that do not fit, and stores the next", async () => {
    const server = await useServerOn(await useSmallDisk(16));
    await server.admin.createQueue("large", { maxMessageSizeInKilobytes: 102_400 });
    await expect(sendAll(server.connection, "large", [1], 20_000_000)).rejects.toMatchObject(FULL);
    await sendAll(server.connection, "large", [2], 2_000_000);

    await sendUntilRefused(server, 10_000);
    const client = useClient(server.connectionString);
    const body = Buffer.alloc(200_000);
    const schedule = () => client.createSender("orders").scheduleMessages({ body }, new Date());
    const setState = async () => (await client.acceptSession("carts", "ann")).setSessionState(body);
    // Each takes what the pipelined sends left over.
    const repeat = async (step) => {
      for (let count = 0; count < 20; count++) await step();
    };
    await expect(repeat(schedule)).rejects.toMatchObject({ code: "QuotaExceeded" });
    await expect(setState()).rejects.toThrow(/disk .* is full/);
    expect(await receiveAll(server.connection, "large", 1)).toEqual([2]);
    expect(server.countLogged("A commit failed")).toBe(0);
  });

  test.each(sized(["SIGKILL", "SIGTERM"], ["SIGKILL"]))("starts after %s, and drains", async (signal) => {
    const disk = await useSmallDisk(16);
    const before = await useServerOn(disk);
    const { accepted } = await sendUntilRefused(before, 10_000);
    disk.fill();
    await before.stop(signal);
    disk.fill();

    const server = await useServerOn(disk);
    await expect(sendAll(server.connection, "orders", [0], 500_000)).rejects.toMatchObject(FULL);
    expect(await receiveAll(server.connection, "orders", accepted.length)).toEqual(accepted);
    await sendAll(server.connection, "orders", numbers(100), 10_000);
    expect(server.countLogged("A commit failed")).toBe(0);
  });
});
