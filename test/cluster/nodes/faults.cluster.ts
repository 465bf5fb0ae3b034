/** Under load: nothing accepted is lost, no confirmed completion returns, and the SDK's retries recover. */

import { expect, test, vi } from "vitest";
import { commandFor } from "../../support/command.ts";
import { useCable } from "../support/cable.ts";
import { ownerIn, useBalancer, useNode } from "../support/cluster.ts";
import { useDatabase, usePostgres } from "../support/postgres.ts";
import { createQueue, startLoad } from "../support/recorded-load.ts";

vi.setConfig({ testTimeout: 180_000 });

/** `a` owns the namespace. The balancer gives it a client or two, and `b` the rest. */
async function useLoadedCluster(url, urlOfA = url) {
  const a = await useNode(urlOfA, "a");
  const b = await useNode(url, "b");
  await createQueue(b);
  const balancer = await useBalancer([a, b]);
  const load = startLoad([balancer.connectionString, balancer.connectionString]);
  await load.advances();
  expect(await ownerIn(url)).toBe("a");
  return { a, b, load, owner: () => ownerIn(url) };
}

test("the owner is killed", async () => {
  const { a, b, load, owner } = await useLoadedCluster(await useDatabase());
  a.signal("SIGKILL");
  await load.advances();
  expect(await owner()).toBe("b");
  await load.audit(b);
});

test("the owner is paused past its lease, and resumed", async () => {
  const { a, load, owner } = await useLoadedCluster(await useDatabase());
  a.signal("SIGSTOP");
  await expect.poll(owner).toBe("b");
  a.signal("SIGCONT");
  await load.advances();
  expect(await owner()).toBe("b");
  await load.audit(a);
});

test.for(["cut", "freeze"])("the owner's line to the database fails: %s", async (fault) => {
  const url = await useDatabase();
  const cable = await useCable(url);
  const { a, load, owner } = await useLoadedCluster(url, cable.url);
  cable[fault]();
  await expect.poll(owner).toBe("b");
  expect(await a.health()).toBe(503);
  // The node that is cut off learns the new owner from the other one, and still routes.
  await load.advances();

  cable.mend();
  await expect.poll(a.health).toBe(200);
  await load.advances();
  expect(await owner()).toBe("b");
  await load.audit(a);
});

test.for(["fast", "immediate"])("the database is restarted: %s", async (mode) => {
  const postgres = await usePostgres();
  const { b, load } = await useLoadedCluster(postgres.url);
  await postgres.restart(mode);
  await load.advances();
  await load.audit(b);
});

test("the database is away for longer than a lease", async () => {
  const postgres = await usePostgres();
  const { a, b, load, owner } = await useLoadedCluster(postgres.url);
  await postgres.stop("immediate");
  await expect.poll(() => Promise.all([a.health(), b.health()])).toEqual([503, 503]);
  await postgres.start();
  await load.advances();
  expect(await owner()).toBe("a");
  await load.audit(b);
});

test("the namespace is moved to and fro", async () => {
  const { a, b, load, owner } = await useLoadedCluster(await useDatabase());
  for (const target of ["b", "a", "b"]) {
    await commandFor(a).json(["cluster", "move", "busway", target]);
    expect(await owner()).toBe(target);
    await load.advances();
  }
  await load.audit(b);
});

test("each node is stopped and replaced, as in an upgrade", async () => {
  const url = await useDatabase();
  const { a, b, load, owner } = await useLoadedCluster(url);
  a.signal("SIGTERM");
  expect(await a.ended).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/warn|error/i) });
  await load.advances();
  expect(await owner()).toBe("b");

  await useNode(url, "a", ["--port", String(a.port)]);
  b.signal("SIGTERM");
  expect((await b.ended).code).toBe(0);
  const renewed = await useNode(url, "b", ["--port", String(b.port)]);
  await load.advances();
  expect(await owner()).toBe("a");
  await load.audit(renewed);
});
