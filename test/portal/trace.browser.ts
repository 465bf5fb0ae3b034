import { expect, test } from "vitest";
import { expectAccessible, usePortal } from "./support/portal.ts";

const ID = "<img src=x> #1/&";

test("a dead letter leads to its trace, and so does the list of the latest events", async () => {
  const subscriptions = [{ name: "urgent", rules: [{ name: "high", filter: "priority > 5" }] }];
  const { page, open, field, see, rowsOf, client } = await usePortal({
    topics: [{ name: "events", subscriptions }],
  });
  const sender = client.createSender("events");
  await sender.sendMessages([
    { messageId: ID, body: 1, applicationProperties: { priority: 9 } },
    { messageId: "dull", body: 2 },
  ]);
  const receiver = client.createReceiver("events", "urgent");
  const [message] = await receiver.receiveMessages(1);
  await receiver.deadLetterMessage(message, {
    deadLetterReason: "NoCard",
    deadLetterErrorDescription: "It was declined.",
  });

  await open("/namespaces/busway/topics/events/subscriptions/urgent/dead-letters");
  await page.getByRole("button", { name: "Open message 1:" }).click();
  await page.getByRole("link", { name: "Trace its life" }).click();
  await see("Matched the rule high.");
  await see("Dead-lettered: NoCard (It was declined.)");
  await expect.poll(rowsOf("Trace")).toHaveLength(4);
  await expectAccessible(page, "trace");

  await field("Message id").fill("");
  await expect.poll(rowsOf("Trace")).toHaveLength(6);
  expect(await page.locator("body img").count()).toBe(0);
  await expectAccessible(page, "trace-latest");
  await page.getByRole("link", { name: "dull" }).first().click();
  await expect.poll(rowsOf("Trace")).toHaveLength(2);
  await see("no subscription's rule matched");
});

test("without a record, the page names the flag", async () => {
  const { open, see } = await usePortal({ trace: false });
  await open("/namespaces/busway/trace");
  await see("Tracing is off");
});
