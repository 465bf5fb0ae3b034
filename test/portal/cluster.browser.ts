import { expect, test } from "vitest";
import { useOperatedNode } from "../cluster/control/support.ts";
import { usePostgres } from "../cluster/support/postgres.ts";
import { controlsOf, expectAccessible, PHONE, usePage, usePortal } from "./support/portal.ts";

test("the cluster's page shows nodes and owners, moves a namespace and drains a node", async () => {
  const { url } = await usePostgres();
  const one = await useOperatedNode(url, "one", ["--unit-pool", "32"]);
  await useOperatedNode(url, "two");
  await one.ask("POST", "/namespaces", { name: "orders", units: 4 });
  const page = await usePage(one.url);
  const { button, link, see, submit, rowsOf } = controlsOf(page);
  const columnsOf = (table, count) => async () => (await rowsOf(table)()).map((row) => row.slice(0, count));
  await page.goto(one.portalUrl);
  await link("Cluster").click();

  await expect.poll(columnsOf("Nodes", 4)).toEqual([
    ["one", "Up", "16 of 32", "1"],
    ["two", "Up", "4, no cap", "1"],
  ]);
  await expectAccessible(page, "cluster");

  await button("Move orders").click();
  await submit("Move");
  await expect.poll(columnsOf("Owners", 3)).toContainEqual(["orders", "Premium, 4 units", "one"]);
  await button("Drain one").click();
  await submit("Drain");
  await see("one serves no namespace");
  await expect.poll(columnsOf("Nodes", 3)).toEqual([
    ["one", "Drained", "0 of 32"],
    ["two", "Up", "20, no cap"],
  ]);
  await page.setViewportSize(PHONE);
  await expectAccessible(page, "cluster-phone");
  await button("Undrain one").click();
  await expect.poll(columnsOf("Nodes", 2)).toContainEqual(["one", "Up"]);

  await link("orders").click();
  await see("Connection string");
});

test("a single server's page says how a cluster is made", async () => {
  const { open, see } = await usePortal();
  await open("/cluster");
  await see("This server is in no cluster");
});
