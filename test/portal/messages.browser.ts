import { expect, test } from "vitest";
import { expectAccessible, PHONE, usePortal } from "./support/portal.ts";

const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
const numbered = (count) =>
  Array.from({ length: count }, (_, at) => ({ body: { order: 1000 + at }, subject: "OrderPlaced" }));

test("sends and schedules, pages and searches, shows every body as it is, and purges only when told twice", async () => {
  const { page, open, button, field, submit, see, rowsOf, dialog, client } = await usePortal({
    queues: [{ name: "orders" }],
  });
  // As on a page that is served over plain HTTP.
  await page.addInitScript(() => delete Crypto.prototype.randomUUID);
  await open("/namespaces/busway/queues/orders");
  await button("Send message").click();
  await field("Body").fill('{"id":9007199254740993');
  await submit("Send");
  await see("This is not JSON");
  await field("Body").fill('{"id":9007199254740993}');
  await field("Subject").fill(MARKUP);
  await button("Add property").click();
  await field("Name of property 1").fill(MARKUP);
  await field("Type of property 1").selectOption("number");
  await field("Value of property 1").fill("9007199254740993");
  await submit("Send");
  await see("would lose digits");
  await field("Type of property 1").selectOption("string");
  await field("Value of property 1").fill("5");
  await expectAccessible(page, "send");
  await submit("Send");
  await page.getByRole("button", { name: "Open message 1:" }).click();
  await see('"id": 9007199254740993');
  expect(await dialog.textContent()).toContain(`${MARKUP}"5"`);
  expect(await page.locator("body img, body script").count()).toBe(0);
  await expectAccessible(page, "message");

  await button("Edit a copy").click();
  await field("Schedule for").fill("2099-01-31T09:00");
  await submit("Schedule");
  await see("Scheduled.");
  await page.keyboard.press("Escape");
  await client
    .createSender("orders")
    .sendMessages([{ body: Buffer.from([0xff, 0x00, 0x41]) }, ...numbered(60)]);
  await button("Refresh").click();
  await expect.poll(rowsOf("Messages")).toHaveLength(50);
  await expectAccessible(page, "messages");
  await button("Next page").click();
  await expect.poll(rowsOf("Messages")).toHaveLength(13);
  await field("Search bodies and properties").fill("1057");
  await expect.poll(rowsOf("Messages")).toMatchObject([expect.arrayContaining(["61"])]);
  await field("Select message 61").check();
  await button("Delete").click();
  await submit("Delete");
  await see("No message matches");

  await open("/namespaces/busway/queues/orders?message=3");
  await see(/ff 00 41 +\.\.A/);
  await button("Close").click();
  const receiver = client.createReceiver("orders", { receiveMode: "receiveAndDelete" });
  expect(await receiver.receiveMessages(1)).toMatchObject([
    { subject: MARKUP, deliveryCount: 0, contentType: "application/json" },
  ]);
  await button("Purge").click();
  await field("Type orders to confirm").fill("orders");
  await submit("Purge");
  await expect.poll(rowsOf("Messages")).toMatchObject([expect.arrayContaining(["2", "Scheduled"])]);
  expect((await receiver.peekMessages(5))[0].scheduledEnqueueTimeUtc).toEqual(new Date("2099-01-31T09:00Z"));
});

test("groups dead letters by reason and resubmits one group, in the dark", async () => {
  const { page, open, button, submit, rowsOf, client } = await usePortal(
    { queues: [{ name: "orders" }] },
    { colorScheme: "dark" },
  );
  await client.createSender("orders").sendMessages(numbered(5));
  const receiver = client.createReceiver("orders");
  for (const [at, message] of (await receiver.receiveMessages(5)).entries()) {
    await receiver.deadLetterMessage(message, {
      deadLetterReason: at < 2 ? "Timeout" : "UnknownCustomer",
      deadLetterErrorDescription: "",
    });
  }
  await open("/namespaces/busway/queues/orders/dead-letters");
  await expect.poll(rowsOf("Reasons")).toEqual([
    ["UnknownCustomer", "3", ""],
    ["Timeout", "2", ""],
  ]);
  await button("Timeout").click();
  await expect.poll(rowsOf("Messages")).toHaveLength(2);
  await expectAccessible(page, "dead-letters-dark");
  await button("Resubmit: Timeout").click();
  await submit("Resubmit");
  await expect.poll(rowsOf("Reasons")).toHaveLength(1);
  expect((await receiver.receiveMessages(2)).map(({ body }) => body.order)).toEqual([1000, 1001]);

  await button("Light theme").click();
  await page.reload();
  await button("Dark theme").waitFor();
});

test("finds a session, its messages and its state, on a phone", async () => {
  const { page, open, button, link, field, submit, see, rowsOf, client } = await usePortal(
    { queues: [{ name: "carts", requiresSession: true }] },
    { viewport: PHONE },
  );
  await client
    .createSender("carts")
    .sendMessages(["ann/1", "bob"].map((sessionId) => ({ body: sessionId, sessionId })));
  await open();
  await expectAccessible(page, "phone-namespaces");
  await link("busway").click();
  await see("Messages a minute");
  await expectAccessible(page, "phone-overview");
  await button("Menu").click();
  await link("Queues").click();
  await link("carts").click();
  await link("Sessions").click();
  await button("ann/1").click();
  await button("Edit state").click();
  await field("State").fill('{"step":2}');
  await submit("Replace state");
  await see('"step": 2');
  expect(await (await client.acceptSession("carts", "ann/1")).getSessionState()).toEqual({ step: 2 });
  await button("Close").click();
  await link("Messages of bob").click();
  await expect.poll(rowsOf("Messages")).toMatchObject([expect.arrayContaining(["bob"])]);
  await expectAccessible(page, "phone-messages");
});
