import { randomBytes } from "node:crypto";
import Long from "long";
import { expect, test } from "vitest";
import { restoreDatabase } from "../../src/store/postgres/snapshots.ts";
import { contents, newFolderPath, writes } from "../store/support.ts";
import { commandFor, runBusway, useServe } from "../support/command.ts";
import { adminOf, onPort, useClient, useNode } from "./support/cluster.ts";
import { OFFER, sql, useDatabase, useNodeStore } from "./support/postgres.ts";

const WAIT = { maxWaitTimeInMs: 10_000 };

async function restore(...args) {
  const { code, stderr } = await runBusway(["restore", ...args]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
}

/** Backs up while a sender counts on. Returns how many had been accepted before, and by the end. */
async function backUpUnderLoad(server, file) {
  const sender = useClient(server.connectionString).createSender("counts");
  let accepted = 0;
  let isDone = false;
  const sendNext = async () => {
    await sender.sendMessages({ body: accepted });
    accepted++;
  };
  await sendNext();
  const before = accepted;
  const saved = commandFor(server)
    .json(["backup", file])
    .finally(() => {
      isDone = true;
    });
  while (!isDone) await sendNext();
  await saved;
  return { before, after: accepted };
}

async function expectUnbrokenCount(client, { before, after }) {
  const receiver = client.createReceiver("counts", { receiveMode: "receiveAndDelete" });
  const bodies = [];
  while ((await receiver.peekMessages(1, { fromSequenceNumber: Long.ZERO })).length > 0) {
    bodies.push(...(await receiver.receiveMessages(500, WAIT)).map(({ body }) => body));
  }
  await receiver.close();
  expect(bodies).toEqual(bodies.map((_, index) => index));
  expect(bodies.length).toBeGreaterThanOrEqual(before);
  expect(bodies.length).toBeLessThanOrEqual(after);
}

test("a running server moves to a cluster and back, with its keys, entities and messages", async () => {
  const [toCluster, back, databaseUrl] = [newFolderPath(), newFolderPath(), await useDatabase()];
  const first = await useServe(["--data", newFolderPath()]);
  const admin = adminOf(first);
  await admin.createQueue("counts");
  await admin.createQueue("large", { maxMessageSizeInKilobytes: 10_240 });
  await admin.createQueue("sessions", { requiresSession: true });
  const large = randomBytes(3 * 2 ** 20);
  const client = useClient(first.connectionString);
  await client.createSender("large").sendMessages({ body: large });
  await (await client.acceptSession("sessions", "one")).setSessionState("remembered");
  const sentToFirst = await backUpUnderLoad(first, toCluster);

  await restore(toCluster, "--postgres", databaseUrl);
  const [owner, other] = [await useNode(databaseUrl, "a"), await useNode(databaseUrl, "b")];
  expect(other.adminToken).toBe(first.adminToken);
  await expectUnbrokenCount(useClient(onPort(first.connectionString, owner.port)), sentToFirst);
  const refused = await runBusway(["restore", toCluster, "--postgres", databaseUrl, "--overwrite"]);
  expect(refused.stderr).toContain("in use");
  const sentToCluster = await backUpUnderLoad(other, back);

  const folder = newFolderPath();
  await restore(back, "--data", folder);
  const last = useClient(onPort(first.connectionString, (await useServe(["--data", folder])).port));
  await expectUnbrokenCount(last, sentToCluster);
  const [message] = await last.createReceiver("large").receiveMessages(1, WAIT);
  expect(large.equals(message.body)).toBe(true);
  expect(await (await last.acceptSession("sessions", "one")).getSessionState()).toBe("remembered");
});

test("a database keeps its data unless a restore may overwrite it and gets to its end", async () => {
  const url = await useDatabase();
  const paused = await useNodeStore(url);
  await paused.leases.acquire(1);
  const keyspace = await paused.open(1);
  await keyspace.commit(writes({ old: "1" }));
  await paused.nodes.renew(OFFER, 0);
  async function* snapshot(between = () => {}) {
    yield [{ keyspaceId: 1, key: "a", value: Buffer.from("1") }];
    await between();
    yield [{ keyspaceId: 1, key: "b", value: Buffer.from("2") }];
  }
  const dropConnection = () =>
    sql(
      url,
      `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
      WHERE datname = current_database() AND application_name = 'busway restore'`,
    );

  await expect(restoreDatabase(url, snapshot(), false)).rejects.toThrow("already holds data");
  await expect(
    restoreDatabase(
      url,
      snapshot(() => Promise.reject(new Error("cut"))),
      true,
    ),
  ).rejects.toThrow("cut");
  await expect(restoreDatabase(url, snapshot(dropConnection), true)).rejects.toThrow("cannot be used");
  expect(await contents(keyspace)).toEqual({ old: "1" });

  await restoreDatabase(url, snapshot(), true);
  await expect(keyspace.commit(writes({ late: "" }))).rejects.toThrow("no longer serves");
  await expect(paused.nodes.renew(OFFER, 0)).rejects.toThrow("Restart this node");
  expect(await contents(keyspace)).toEqual({ a: "1", b: "2" });
});
