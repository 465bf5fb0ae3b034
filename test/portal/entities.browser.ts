import { expect, test } from "vitest";
import { hostApi } from "../host/support.ts";
import { expectAccessible, usePortal } from "./support/portal.ts";

test("creates, edits and deletes a queue, and its counts follow the broker", async () => {
  const { bus, page, open, button, link, field, submit, see, client, rowsOf } = await usePortal();
  const stored = async () => (await hostApi(bus)("GET", "/namespaces/busway/queues/eu%2Forders")).body;
  await open("/namespaces/busway/queues");
  await see("No queues yet");
  await button("Create queue").click();
  await field("Name").fill("eu/orders");
  await field("Lock duration").fill("6");
  await field("Duplicate detection").check();
  await submit("Create");
  await expect.poll(() => field("Lock duration").getAttribute("aria-invalid")).toBe("true");
  await expectAccessible(page, "create-queue");
  await field("Lock duration").fill("1.5");
  await submit("Create");
  await see("No messages");
  expect(await stored()).toMatchObject({ lockDuration: "PT90S", requiresDuplicateDetection: true });

  await page.getByRole("navigation", { name: "Queue" }).getByText("Settings").click();
  await page.reload();
  await field("Message time to live: unit").selectOption("days");
  await field("Message time to live").fill("7");
  await hostApi(bus)("PATCH", "/namespaces/busway/queues/eu%2Forders", { maxDeliveryCount: 3 });
  await button("Save").click();
  await expect.poll(stored).toMatchObject({ defaultMessageTimeToLive: "P7D", maxDeliveryCount: 3 });
  await expectAccessible(page, "queue-settings");

  await link("Queues").first().click();
  await link("eu/orders").waitFor();
  await client.createSender("eu/orders").sendMessages({ body: 1, messageId: "1" });
  await expect.poll(async () => (await rowsOf("Queues")())[0][1]).toBe("1");

  await page.goBack();
  await button("Delete queue").click();
  await field("Type eu/orders to confirm").fill("eu/orders");
  await submit("Delete");
  await see("No queues yet");
});

test("builds a subscription's rules, and the tester says whom a message would reach and why", async () => {
  const europe = { name: "europe", rules: [{ name: "eu", filter: { properties: { region: "eu" } } }] };
  const { page, open, button, link, field, submit, see, rowsOf } = await usePortal({
    topics: [{ name: "events", subscriptions: [europe] }],
  });
  await open("/namespaces/busway/topics/events");
  await button("Create subscription").click();
  await field("Name").fill("large");
  await submit("Create");
  await link("Rules").click();
  await button("Add rule").click();
  await field("Name").fill("over-100");
  await field("Expression").fill("total >");
  await field("Action").fill("SET tier = 'gold'");
  await submit("Save");
  await expect.poll(() => field("Expression").getAttribute("aria-invalid")).toBe("true");
  await expectAccessible(page, "rule-dialog");
  await field("Expression").fill("total > 100");
  await submit("Save");
  await see("$Default lets every message in");
  await expectAccessible(page, "rules");
  await button("Delete $Default").click();
  await submit("Delete");
  await expect.poll(rowsOf("Rules")).toEqual([["over-100", "SQL total > 100", "SET tier = 'gold'", ""]]);

  await link("Test a message").click();
  await button("Add property").click();
  await field("Name of property 1").fill("total");
  await field("Type of property 1").selectOption("number");
  await field("Value of property 1").fill("250");
  await button("Test").click();
  await see("Reaches 1 of 2 subscriptions");
  const outcomeOf = (name) => page.getByRole("region", { name }).textContent();
  expect(await outcomeOf("large")).toMatch(/Gets it.*total is 250.*sets tier to 'gold'/);
  expect(await outcomeOf("europe")).toMatch(/Does not get it.*region is missing/);
  await expectAccessible(page, "rule-tester");
});
