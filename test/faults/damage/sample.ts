/** A folder with messages of every shape, and a way to read all of them back. */

import { cpSync } from "node:fs";
import { expect } from "vitest";
import { openLmdbStore } from "../../../src/store/lmdb-store.ts";
import { temporaryFolder } from "../../auth/support.ts";
import { audit } from "../../durability/audit.ts";
import { openAmqp } from "../../host/support.ts";
import { EVERYTHING } from "../../store/support.ts";
import { startServer } from "../support/server.ts";
import { messageOf, receiveAll, sendAll } from "../support/traffic.ts";

const numbers = (first, count) => Array.from({ length: count }, (_, at) => first + at);

/** The numbers of the messages that each address holds. */
export const HELD = {
  small: numbers(20, 130),
  bulk: numbers(1000, 300),
  large: [2000],
  "news/subscriptions/a": numbers(3000, 20),
  "news/subscriptions/b": numbers(3000, 20),
};

export async function makeSample() {
  const folder = temporaryFolder();
  const server = await startServer(["--data", folder]);
  const { admin } = server;
  for (const name of ["small", "bulk", "large"]) {
    await admin.createQueue(name, { maxMessageSizeInKilobytes: 4096, defaultMessageTimeToLive: "P30D" });
  }
  await admin.createTopic("news");
  for (const name of "ab") await admin.createSubscription("news", name);
  const connection = await openAmqp(server.port, server.connectionString);
  // One commit each, so that the tree has many pages. Those taken again leave stale pages behind.
  const sender = connection.open_sender("small");
  for (const id of numbers(0, 150)) {
    await new Promise((resolve) => sender.once("accepted", resolve).send(messageOf(id, 200)));
  }
  await receiveAll(connection, "small", 20);
  await sendAll(connection, "bulk", HELD.bulk, 500);
  await sendAll(connection, "large", HELD.large, 1_100_000);
  await sendAll(connection, "news", HELD["news/subscriptions/a"], 300);
  connection.close();
  await server.stop();
  return folder;
}

export function copyOf(folder) {
  const copy = temporaryFolder();
  cpSync(folder, copy, { recursive: true, filter: (path) => !path.endsWith("reserve") });
  return copy;
}

/** The same audit of every record that the simulation makes. */
export async function auditFolder(folder) {
  const store = await openLmdbStore(folder);
  const stored = await (await store.open(1)).range(EVERYTHING).finally(() => store.close());
  const records = new Map(stored.map(({ key, value }) => [key, value]));
  audit({ records, keysOf: (letters) => [...records.keys()].filter((key) => letters.includes(key[0])) });
}

/** Takes what a salvage says that it saved. Each must be a message that was there, unchanged and once. */
export async function takeSaved(server, entities) {
  const connection = await openAmqp(server.port, server.connectionString);
  let count = 0;
  for (const { entity, savedMessages } of entities) {
    const ids = await receiveAll(connection, entity, savedMessages);
    const held = HELD[entity.toLowerCase()] ?? [...new Set(Object.values(HELD).flat())];
    expect(ids).toEqual(held.filter((id) => ids.includes(id)));
    count += ids.length;
  }
  connection.close();
  return count;
}
