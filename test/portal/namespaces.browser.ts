import { expect, test } from "vitest";
import { hostApi } from "../host/support.ts";
import { useClient } from "../support/busway.ts";
import { expectAccessible, usePortal } from "./support/portal.ts";

test("creates a namespace by keyboard, changes its units, rotates its key, finds it and deletes it", async () => {
  const { bus, page, open, button, link, field, submit, see, dialog, rowsOf } = await usePortal();
  const stored = async () => (await hostApi(bus)("GET", "/namespaces/sales")).body;
  await open();
  await button("Create namespace").press("Enter");
  await dialog.locator("input[name=name]:focus").waitFor();
  await page.keyboard.type("sales team");
  await page.keyboard.press("Enter");
  await expect.poll(() => field("Name").getAttribute("aria-invalid")).toBe("true");
  expect(await field("Name").inputValue()).toBe("sales team");
  await expectAccessible(page, "create-namespace");
  await field("Name").fill("sales");
  await page.keyboard.press("Enter");
  await see("Nothing is here yet");

  await link("Settings").click();
  await field("Messaging units").selectOption("2");
  await button("Save").click();
  await expect.poll(stored).toMatchObject({ units: 2 });
  await expectAccessible(page, "namespace-settings");

  const before = (await stored()).connectionString;
  await link("Keys").click();
  await button("Rotate the primary key of RootManageSharedAccessKey").click();
  expect((await stored()).connectionString).toBe(before);
  await submit("Rotate");
  await see("Rotated the primary key");
  const after = (await stored()).connectionString;
  expect(after).not.toBe(before);
  expect(await page.content()).not.toContain(after);
  await button("Show the primary connection string of RootManageSharedAccessKey").click();
  await see(after);
  await button("Add policy").click();
  await field("Name").fill("senders");
  await submit("Add");
  await button("Delete senders").waitFor();
  await expectAccessible(page, "keys");

  await link("Namespaces").first().click();
  await field("Search namespaces").fill("SAL");
  await expect
    .poll(rowsOf("Namespaces"))
    .toMatchObject([expect.arrayContaining(["sales", "Premium, 2 units"])]);
  expect(page.url()).toContain("?search=SAL");

  await open("/namespaces/sales/settings");
  await button("Delete namespace").click();
  expect(await dialog.getByRole("button", { name: "Delete" }).isDisabled()).toBe(true);
  await field("Type sales to confirm").fill("sales");
  await submit("Delete");
  await expect.poll(rowsOf("Namespaces")).toHaveLength(1);
  await page.goBack();
  await see("Not found");
});

test("shows who holds the connections and what was refused, and changes the quota, the pack and a price", async () => {
  const { bus, page, open, button, link, field, submit, see, rowsOf, connectionString } = await usePortal({
    queues: [{ name: "orders" }],
  });
  const connect = () => useClient(connectionString).createSender("orders").sendMessages({ body: 1 });
  await Promise.all([connect(), connect()]);
  await open("/namespaces/busway/connections");
  await expect.poll(rowsOf("Holders")).toMatchObject([expect.arrayContaining(["127.0.0.1", "orders", "2"])]);

  await button("Change pack or quota").click();
  await field("Pack").selectOption("25");
  await field("Custom quota").fill("few");
  await submit("Save");
  await expect.poll(() => field("Custom quota").getAttribute("aria-invalid")).toBe("true");
  await field("Custom quota").fill("2");
  await submit("Save");
  await see("Saved.");
  await expect(connect()).rejects.toThrow(/quota/i);
  expect((await hostApi(bus)("GET", "/namespaces/busway")).body).toMatchObject({ connectionPack: 25 });

  await page.getByRole("table", { name: "Holders" }).getByRole("button").click();
  await page
    .getByRole("button", { name: /^Close connection \d/ })
    .first()
    .click();
  await submit("Close connection");
  await expect.poll(rowsOf("Connections")).toHaveLength(1);
  await button("Close").click();
  await see("ConnectionsQuotaExceeded");
  await expectAccessible(page, "connections");

  await link("Quotas").click();
  await button("Change connections").click();
  await field("Limit").fill("");
  await submit("Save");
  await expect
    .poll(async () => (await rowsOf("Quotas")())[0])
    .toEqual(expect.arrayContaining(["1", "2", "5,000"]));
  await expectAccessible(page, "quotas");

  await link("Usage").click();
  await button("Prices").click();
  await field("Premium: a unit-hour").fill("2");
  await submit("Save");
  await bus.clock.advance(60_000);
  await expect
    .poll(async () => (await hostApi(bus)("GET", "/namespaces/busway/usage")).body.prices.unitHour)
    .toBe(2);
  const [saved] = await Promise.all([page.waitForEvent("download"), button("CSV").click()]);
  expect(saved.suggestedFilename()).toMatch(/^usage-busway-\d{4}-\d\d\.csv$/);
  await expectAccessible(page, "usage");
});
