import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { LeaseLost } from "../../src/errors/postgres.ts";
import { contents, writes } from "../store/support.ts";
import { useCable } from "./support/cable.ts";
import { LONG_LEASE_MS, OFFER, sql, useDatabase, useNodeStore } from "./support/postgres.ts";

const IMPATIENT = { controlMs: 1000, dataMs: 1000 };

async function own(store, keyspaceId = 1) {
  expect(await store.leases.acquire(keyspaceId)).toBe(true);
  return store.open(keyspaceId);
}

function expire(store) {
  return store.nodes.renew(OFFER, 0);
}

async function useTwoNodes() {
  const url = await useDatabase();
  return [await useNodeStore(url), await useNodeStore(url), url];
}

async function backends(url, purpose) {
  const text =
    "SELECT pid, state FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1";
  return sql(url, text, [`busway ${purpose}`]);
}

test("of nodes that ask at once, one gets the lease, and the others can only read", async () => {
  const url = await useDatabase();
  const stores = await Promise.all([1, 2, 3, 4].map(() => useNodeStore(url)));

  const granted = await Promise.all(stores.map((store) => store.leases.acquire(1)));

  expect(granted.filter(Boolean)).toHaveLength(1);
  await (await stores[granted.indexOf(true)].open(1)).commit(writes({ a: "1" }));
  const other = stores[granted.indexOf(false)];
  await expect((await other.open(1)).commit(writes({ a: "2" }))).rejects.toThrow(LeaseLost);
  await expect(other.drop(1)).rejects.toThrow("Another node");
  expect(await contents(await other.open(1))).toEqual({ a: "1" });
});

test("a node that has not heard of its loss cannot write, and its other keyspaces carry on", async () => {
  const [old, next] = await useTwoNodes();
  const [lost, kept] = [await own(old, 1), await own(old, 2)];
  await expire(old);
  await own(next, 1);
  expect(old.leases.holds(1)).toBe(true);

  // The last two share a transaction.
  const commits = [kept, lost, kept].map((keyspace, index) => keyspace.commit(writes({ [index]: "" })));
  const outcomes = await Promise.allSettled(commits);

  expect(outcomes.map(({ reason }) => reason?.constructor)).toEqual([undefined, LeaseLost, undefined]);
  expect([await contents(lost), await contents(kept)]).toEqual([{}, { 0: "", 2: "" }]);
  expect(await old.nodes.renew(OFFER, LONG_LEASE_MS)).toEqual({ isDraining: false, keyspaceIds: [2] });
});

test("a handle from before a lease went away and came back cannot write", async () => {
  const [one, other] = await useTwoNodes();
  const stale = await own(one);
  expect(await one.leases.handOver(1, "nobody")).toBe(false);
  expect(await one.leases.handOver(1, other.nodeId)).toBe(true);
  expect(await one.leases.acquire(1)).toBe(false);
  await own(other);
  await other.leases.release(1);
  const fresh = await own(one);

  await expect(stale.commit(writes({ stale: "" }))).rejects.toThrow(LeaseLost);
  await fresh.commit(writes({ fresh: "" }));

  expect(await contents(fresh)).toEqual({ fresh: "" });
});

test("a commit that was given up cannot land after the keyspace has been read again", async () => {
  const url = await useDatabase();
  const cable = await useCable(url);
  const keyspace = await own(await useNodeStore(cable.url, IMPATIENT));
  await keyspace.commit(writes({ a: "1" }));
  cable.freeze();
  await expect(keyspace.commit(writes({ a: "late" }))).rejects.toMatchObject({ kind: "serverBusy" });
  const deliverLate = cable.mendWithDelay();
  expect(await contents(keyspace)).toEqual({ a: "1" });

  deliverLate();
  await expect.poll(() => backends(url, "commits")).toEqual([]);

  await keyspace.commit(writes({ b: "2" }));
  expect(await contents(keyspace)).toEqual({ a: "1", b: "2" });
});

test("a node that stalls just before the end of a commit's request holds up no successor", async () => {
  const [old, next, url] = await useTwoNodes();
  await (await own(old)).commit(writes({}));
  const [{ fence }] = await old.leases.list();
  await expire(old);
  // The request's last message, which ends an ordinary statement's transaction, is never sent.
  const client = new pg.Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  client.connection.sync = () => {};
  const text = "CALL busway.commit_group($2, '{1}', $1, '{0}', '{1}', '{1}', '{1}', '{1}', 'ab', NULL)";
  client.query(text, [[fence], old.nodeId]).catch(() => {});

  await expect.poll(async () => contents(await next.open(1))).toEqual({ a: "b" });
  expect(await next.leases.acquire(1)).toBe(true);
});

test("a release that failed is finished by the next renewal", async () => {
  const url = await useDatabase();
  const cable = await useCable(url);
  const [one, other] = [await useNodeStore(cable.url), await useNodeStore(url)];
  await own(one);
  cable.cut();
  await expect(one.leases.release(1)).rejects.toMatchObject({ kind: "serverBusy" });
  cable.mend();
  expect(await other.leases.acquire(1)).toBe(false);

  await one.nodes.renew(OFFER, LONG_LEASE_MS);

  expect(await other.leases.acquire(1)).toBe(true);
});

test.each([
  ["an acquisition", (store) => store.leases.acquire(2)],
  ["a release", (store) => store.leases.release(1)],
])("%s that was given up cannot land after the node has gone on", async (_, ask) => {
  const url = await useDatabase();
  const cable = await useCable(url);
  const store = await useNodeStore(cable.url, IMPATIENT);
  await own(store);
  cable.freeze();
  await expect(ask(store)).rejects.toMatchObject({ kind: "serverBusy" });
  const deliverLate = cable.mendWithDelay();
  await store.nodes.renew(OFFER, LONG_LEASE_MS);
  await own(store);

  deliverLate();
  await expect.poll(() => backends(url, "leases")).toHaveLength(1);

  expect(await store.leases.list()).toMatchObject([{ keyspaceId: 1 }]);
});

test("a node that outlives its database neither joins nor writes into the one that takes its place", async () => {
  const url = await useDatabase();
  const old = await useNodeStore(url);
  const stale = await own(old);
  await sql(url, "DROP SCHEMA busway CASCADE");
  const fresh = await own(await useNodeStore(url));

  await expect(stale.commit(writes({ stale: "" }))).rejects.toThrow(LeaseLost);
  await expect(old.nodes.renew(OFFER, LONG_LEASE_MS)).rejects.toThrow("Restart this node");

  expect(await contents(fresh)).toEqual({});
  expect(await old.nodes.list()).toHaveLength(1);
});

test("nodes hear of changes, and of a gap in their hearing", async () => {
  const url = await useDatabase();
  const cable = await useCable(url);
  const [hearer, other] = [await useNodeStore(cable.url), await useNodeStore(url)];
  await hearer.nodes.list();
  const heard = [];
  hearer.listen((topic) => heard.push(topic));

  await own(other);
  await other.nodes.setDraining(hearer.nodeId, true);
  await other.notify("news");
  await expect.poll(() => heard).toEqual(["leases", "nodes", "news"]);

  cable.cut();
  await expect(hearer.nodes.list()).rejects.toThrow("not available");
  cable.mend();
  expect(await hearer.nodes.renew(OFFER, LONG_LEASE_MS)).toMatchObject({ isDraining: true });
  expect(heard.at(-1)).toBe("reconnected");
});

test("leaving frees a node's leases, and only the dead are forgotten", async () => {
  const [leaver, stayer, url] = await useTwoNodes();
  await expire(await useNodeStore(url));
  await own(leaver);

  await leaver.nodes.leave();
  await stayer.nodes.forgetDead(60_000);
  expect((await stayer.nodes.list()).map(({ isAlive }) => isAlive)).toEqual([true, false]);
  await stayer.nodes.forgetDead(0);

  expect(await stayer.nodes.list()).toMatchObject([{ ...OFFER, id: stayer.nodeId }]);
  expect(await stayer.leases.list()).toEqual([]);
});
