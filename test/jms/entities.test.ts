import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ServiceBusAdministrationClient } from "service-bus-next";
import { describe, expect, onTestFinished, test } from "vitest";
import { durable, selector, useJms } from "./support.ts";

const SUBSCRIPTIONS = "topics/events/subscriptions";
const SHARED = { capabilities: ["topic", "shared", "global"] };
const MICROSOFTS = { properties: { "com.microsoft:is-client-provider": true } };

describe("a subscription", () => {
  test("is named as in Azure, and lasts past its link only if it is durable", async () => {
    const { jms, names } = await useJms();
    const subscribers = [
      await jms.subscriber("mine/1", durable),
      await jms.subscriber("ours|global", { ...durable, ...SHARED }),
      await jms.subscriber("ours|global-volatile1", SHARED),
      await jms.subscriber("nameless"),
    ];
    expect(await names(SUBSCRIPTIONS)).toEqual(
      expect.arrayContaining(["mine~2f1$app$D", "ours$$D", "ours$$ND", expect.stringMatching(/\$app\$ND$/)]),
    );
    for (const subscriber of subscribers) await subscriber.close();
    expect(await names(SUBSCRIPTIONS)).toEqual(["mine~2f1$app$D", "ours$$D"]);
  });

  test("may have a longer name than users can give, as Qpid's own client ids make it", async () => {
    const { newJms, names } = await useJms();
    const clientId = "ID:7f70dfc4-70a4-4f22-b1bb-b8f75e17b6bc:1";
    const jms = await newJms({ container_id: clientId });
    await jms.subscriber("invoices-of-the-north", durable);
    await jms.subscriber("nameless");
    expect(await names(SUBSCRIPTIONS)).toHaveLength(2);
    expect(await names(SUBSCRIPTIONS)).toContain(`invoices-of-the-north$${clientId}$D`);
  });

  test("that is shared lasts until its last consumer goes, and has one selector", async () => {
    const { jms, newJms } = await useJms();
    const other = await newJms({ container_id: "other" });
    const [first, second] = await Promise.all([
      jms.subscriber("ours|1", SHARED),
      other.subscriber("ours|1", SHARED),
    ]);
    const selecting = other.subscriber("ours|2", { ...SHARED, filter: selector("a = 1") });
    await expect(selecting).rejects.toThrow("another selector");
    await jms.send("events", "a");
    await first.close();
    expect(await second.bodies()).toEqual(["a"]);
  });

  test("starts afresh under another selector, and never dead-letters for a mismatch of types", async () => {
    const { jms } = await useJms();
    await (await jms.subscriber("mine", durable)).close();
    await jms.send("events", { body: "old", application_properties: { n: 2 } });
    const subscriber = await jms.subscriber("mine", { ...durable, filter: selector("n > 1") });
    await jms.send("events", ...[1, 2, "3"].map((n) => ({ body: n, application_properties: { n } })));
    expect(await subscriber.bodies()).toEqual([2]);
    expect(await jms.browse("events/Subscriptions/mine$app$D/$DeadLetterQueue")).toEqual([]);
  });

  test("is kept, with its messages, when the new selector is refused", async () => {
    const { jms } = await useJms();
    await (await jms.subscriber("mine", durable)).close();
    await jms.send("events", "a");
    await expect(jms.subscriber("mine", { ...durable, filter: selector("n >") })).rejects.toThrow(
      "not valid",
    );
    expect(await jms.browse("events/Subscriptions/mine$app$D")).toEqual(["a"]);
  });

  test("is deleted by an unsubscribe of its own client, and not while it is in use", async () => {
    const { jms, newJms, names } = await useJms();
    const subscriber = await (await newJms()).subscriber("mine", durable);
    await expect(jms.unsubscribe("mine")).rejects.toThrow("active consumer");
    await subscriber.close();
    await expect((await newJms({ container_id: "other" })).unsubscribe("mine")).rejects.toThrow("not-found");
    await (await newJms()).unsubscribe("mine");
    expect(await names(SUBSCRIPTIONS)).toEqual([]);
  });

  test("of one name on two topics is two subscriptions, which an unsubscribe does not choose between", async () => {
    const { jms, connectionString, names } = await useJms({ topics: [{ name: "events" }, { name: "news" }] });
    for (const address of ["events", "news"])
      await (await jms.subscriber("mine", { ...durable, address })).close();
    await expect(jms.unsubscribe("mine")).rejects.toThrow("Several topics");
    await new ServiceBusAdministrationClient(connectionString).deleteSubscription("news", "mine$app$D");
    await jms.unsubscribe("mine");
    expect(await names(SUBSCRIPTIONS)).toEqual([]);
  });

  test("that an administrator made is read by name, and takes no selector", async () => {
    const { jms, names } = await useJms({ topics: [{ name: "events", subscriptions: [{ name: "audit" }] }] });
    await jms.send("events", "a");
    const selecting = jms.subscriber("audit|2", { ...durable, filter: selector("a = 1") });
    await expect(selecting).rejects.toThrow("not created through JMS");
    expect(await (await jms.subscriber("audit", durable)).bodies()).toEqual(["a"]);
    expect(await names(SUBSCRIPTIONS)).toEqual(["audit"]);
  });
});

describe("a temporary entity", () => {
  test("takes an SDK's reply, and goes with its link", async () => {
    const { jms, client, names } = await useJms();
    const replies = await jms.consumer({ dynamic: true });
    await client.createSender(replies.address).sendMessages({ body: "pong", correlationId: "1" });
    expect((await replies.next()).correlation_id).toBe("1");
    await replies.close();
    expect(await names("queues")).toEqual(["orders"]);
  });

  test("goes with a connection that is lost", async () => {
    const { jms, newJms, names } = await useJms();
    const owner = await newJms();
    const { address } = await owner.producer({ dynamic: true, capabilities: ["temporary-topic"] });
    const { link } = await jms.subscriber("listener", { address });
    owner.connection.socket.destroy();
    await once(link, "receiver_error");
    expect(await names("topics")).toEqual(["events"]);
  });

  test("is not left behind by a crash, and neither is a non-durable subscription", async () => {
    const folder = mkdtempSync(join(tmpdir(), "busway-jms-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const { jms, names } = await useJms({ data: join(folder, "running") });
    const { address } = await jms.producer({ dynamic: true, capabilities: ["temporary-topic"] });
    await jms.subscriber("on-temporary", { address });
    await jms.subscriber("fleeting");
    await jms.subscriber("mine", durable);
    await (await jms.producer({ dynamic: true })).send("a");
    expect(await names("queues")).toHaveLength(2);
    // The files of a running broker are what a crash would leave.
    cpSync(join(folder, "running"), join(folder, "crashed"), {
      recursive: true,
      filter: (path) => !/lock/.test(path),
    });

    const restarted = await useJms({ data: join(folder, "crashed") });
    expect(await restarted.names("queues")).toEqual(["orders"]);
    expect(await restarted.names("topics")).toEqual(["events"]);
    expect(await restarted.names(SUBSCRIPTIONS)).toEqual(["mine$app$D"]);
  });

  test("counts towards a limit for its connection", async () => {
    const { jms } = await useJms();
    const owners = await Promise.all(Array.from({ length: 1000 }, () => jms.producer({ dynamic: true })));
    await expect(jms.producer({ dynamic: true })).rejects.toThrow("at most 1000 entities");
    await expect(jms.subscriber("mine", durable)).rejects.toThrow("at most 1000 entities");
    await owners[0].close();
    expect((await jms.producer({ dynamic: true })).address).toMatch(/^temporary-queue-/);
  });
});

test("a missing entity is created for Microsoft's library alone, with the idle time that it asks for", async () => {
  const { jms, newJms, names, clock } = await useJms();
  const target = { address: "fresh", capabilities: ["queue"] };
  await expect(jms.producer(target)).rejects.toThrow("not-found");
  const idle = { "com.microsoft:queue-auto-delete-on-idle-duration-in-seconds": 600 };
  const microsofts = await newJms({ properties: { ...MICROSOFTS.properties, ...idle } });
  await (await microsofts.producer(target)).close();
  expect(await names("queues")).toEqual(["fresh", "orders"]);
  await clock.advance(600_000);
  expect(await names("queues")).toEqual(["orders"]);
});

describe("rights", () => {
  test("without Manage, nothing is created, replaced or deleted", async () => {
    const { jms, withRights, names } = await useJms();
    await (await jms.subscriber("mine", durable)).close();
    await jms.send("events", "a");
    const limited = await withRights(["Send", "Listen"], MICROSOFTS);
    await expect(limited.producer({ dynamic: true })).rejects.toThrow("'Manage'");
    await expect(limited.subscriber("fleeting")).rejects.toThrow("'Manage'");
    await expect(limited.subscriber("new", durable)).rejects.toThrow("'Manage'");
    await expect(limited.subscriber("mine|2", { ...durable, filter: selector("a = 1") })).rejects.toThrow(
      "'Manage'",
    );
    await expect(limited.unsubscribe("mine|3")).rejects.toThrow("'Manage'");
    await expect(limited.queueConsumer("fresh")).rejects.toThrow("not-found");
    expect(await names(SUBSCRIPTIONS)).toEqual(["mine$app$D"]);
    expect(await (await limited.subscriber("mine", durable)).bodies()).toEqual(["a"]);
  });

  test("without Listen, nothing is read", async () => {
    const { jms, withRights } = await useJms();
    await (await jms.subscriber("mine", durable)).close();
    const limited = await withRights(["Send"]);
    await expect(limited.browse("orders")).rejects.toThrow("'Listen'");
    await expect(limited.queueConsumer("orders", { filter: selector("a = 1") })).rejects.toThrow("'Listen'");
    await expect(limited.subscriber("mine", durable)).rejects.toThrow("'Listen'");
  });
});
