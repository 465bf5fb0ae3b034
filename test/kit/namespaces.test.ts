import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startHost } from "../../src/host/host.ts";
import { libraryOf } from "../../src/host/library.ts";
import { systemClock } from "../../src/time/clock.ts";
import { useClient } from "../support/busway.ts";
import { ENTITIES, hostApiOf, receiveOne, useKit } from "./support.ts";

const CONFIG = {
  UserConfig: {
    Namespaces: [
      { Name: "first", Queues: [{ Name: "a", Properties: { MaxDeliveryCount: 7 } }] },
      { Name: "second", Queues: [{ Name: "b" }] },
    ],
  },
};
const TEMPLATE = "examples/autoscale/main.json";

function useFile(text: string): string {
  const folder = mkdtempSync(join(tmpdir(), "busway-kit-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "Config.json"), text);
  return join(folder, "Config.json");
}

async function queuesOf(bus, { name }) {
  return (await hostApiOf(bus)("GET", `/namespaces/${name}/queues`)).body;
}

describe("a namespace for each test", () => {
  test("50 made, used and deleted at once have no cross-talk, and leave nothing", async () => {
    const { bus } = await useKit();
    const useOne = async (_, body) => {
      const namespace = await bus.createNamespace({ queues: [{ name: "orders" }] });
      await hostApiOf(bus)("POST", `/namespaces/${namespace.name}/messages/orders/send`, {
        body: String(body),
      });
      const held = (await namespace.messages("orders")).map((message) => message.body);
      await namespace.delete();
      await expect(fetch(`${namespace.url}/health`)).rejects.toThrow("fetch failed");
      return held;
    };
    expect(await Promise.all(Array.from({ length: 50 }, useOne))).toEqual(
      Array.from({ length: 50 }, (_, body) => [body]),
    );
    expect((await hostApiOf(bus)("GET", "/namespaces")).body).toMatchObject([{ name: "busway" }]);
    expect(bus.trace()).toEqual([]);
  });

  test("a deleted one's kit does not reach a later one of its name", async () => {
    const { bus } = await useKit();
    const first = await bus.createNamespace({ name: "same" });
    await first[Symbol.asyncDispose]();
    const second = await bus.createNamespace({ name: "same" });
    await first.delete();
    await expect(first.reset()).rejects.toThrow("same");
    await second.reset();
  });

  test("from a Config.json: a file or its JSON, any of its namespaces, with more laid over it", async () => {
    const { bus } = await useKit();
    const config = useFile(`\uFEFF// A comment\n${JSON.stringify(CONFIG)}`);
    expect(await queuesOf(bus, await bus.createNamespace({ config }))).toMatchObject([
      { name: "a", maxDeliveryCount: 7 },
    ]);
    const second = await bus.createNamespace({
      config: CONFIG,
      from: "SECOND",
      tier: "Standard",
      queues: [{ name: "c" }],
    });
    expect(second).toMatchObject({ name: expect.stringMatching(/^test-/), tier: "Standard" });
    expect(await queuesOf(bus, second)).toMatchObject([{ name: "b" }, { name: "c" }]);

    await expect(bus.createNamespace({ config, from: "third" })).rejects.toThrow("Use first or second.");
    await expect(bus.createNamespace({ params: { a: 1 } })).rejects.toThrow("'params' needs 'config'");
    const broken = useFile(JSON.stringify(CONFIG, undefined, 2).replace("Queues", "Queus"));
    await expect(bus.createNamespace({ config: broken })).rejects.toThrow(
      /Config\.json:6:\d+.*Did you mean 'Queues'/,
    );
  });

  test("from a template: each copy has its own keys and autoscale, and the original is left alone", async () => {
    const { bus } = await useKit({ config: TEMPLATE });
    const api = hostApiOf(bus);
    const original = (await api("GET", "/namespaces")).body[0];
    const copies = [
      await bus.createNamespace({ config: TEMPLATE }),
      await bus.createNamespace({ config: TEMPLATE, units: 2 }),
    ];
    expect(copies).toMatchObject([
      { units: original.units, autoscale: "enabled" },
      { units: 2, autoscale: "enabled" },
    ]);
    const keys = [original, ...copies].map(
      ({ connectionString }) => /SharedAccessKey=[^;]+/.exec(connectionString)[0],
    );
    expect(new Set(keys).size).toBe(3);

    const setting = JSON.stringify((await api("GET", `/namespaces/${copies[0].name}/autoscale`)).body);
    expect(setting).toContain(`/namespaces/${copies[0].name}"`);
    expect(setting).not.toContain(`/namespaces/${original.name}`);
    const [{ name: queue }] = await queuesOf(bus, copies[0]);
    await useClient(copies[0].connectionString).createSender(queue).sendMessages({ body: 1 });
    expect([await copies[0].messages(queue), await bus.messages(queue)]).toMatchObject([[{ body: 1 }], []]);
    expect((await api("GET", `/namespaces/${original.name}`)).body).toEqual(original);
  });

  test("from a template that has only what is within a namespace, with parameters", async () => {
    const { bus } = await useKit();
    const config = {
      contentVersion: "1.0.0.0",
      parameters: { queue: { type: "string" } },
      resources: [
        {
          type: "Microsoft.ServiceBus/namespaces/queues",
          apiVersion: "2021-11-01",
          name: "[concat('busway/', parameters('queue'))]",
        },
      ],
    };
    expect(
      await queuesOf(bus, await bus.createNamespace({ config, params: { queue: "given" } })),
    ).toMatchObject([{ name: "given" }]);
    await expect(bus.messages("given")).rejects.toThrow("no entity named 'given'");
    await expect(bus.createNamespace({ config })).rejects.toThrow("queue");
  });

  test("over HTTP a config is content, never a path on the server", async () => {
    const { bus } = await useKit();
    const create = (config) => hostApiOf(bus)("POST", "/namespaces", { config });
    expect((await create(JSON.stringify(CONFIG))).status).toBe(201);
    expect((await create(useFile(JSON.stringify(CONFIG)))).status).toBe(400);
  });
});

describe("a reset", () => {
  test("clears messages in every state, session state, duplicate history, faults and traces; receivers carry on", async () => {
    const queues = [
      { name: "orders", requiresDuplicateDetection: true },
      { name: "other" },
      { name: "chats", requiresSession: true },
    ];
    const { bus, client, send, receiver, bodies } = await useKit({ queues });
    const later = new Date(bus.clock.now() + 1000);
    await send(
      "orders",
      ...["deferred", "dead", "locked", "active"].map((body) => ({ messageId: body, body })),
    );
    await send("orders", { messageId: "scheduled", body: "scheduled", scheduledEnqueueTimeUtc: later });
    await send(
      "events",
      { body: "routed", subject: "sale" },
      { body: "later", subject: "sale", scheduledEnqueueTimeUtc: later },
    );
    await send("chats", { sessionId: "a", body: "locked" }, { sessionId: "b", body: "waiting" });
    const orders = receiver("orders");
    await orders.deferMessage(await receiveOne(orders));
    await orders.deadLetterMessage(await receiveOne(orders));
    const locked = await receiveOne(orders);
    const session = await client.acceptSession("chats", "a");
    await receiveOne(session);
    await session.setSessionState("state");
    const waiting = receiveOne(receiver("other"));
    bus.faults.add({ kind: "quotaExceeded" });

    await bus.reset();

    const api = hostApiOf(bus);
    const entities = ["queues/orders", "queues/chats", "topics/events"].map((path) =>
      api("GET", `/namespaces/busway/${path}`),
    );
    for (const { body } of await Promise.all(entities))
      expect(body).toMatchObject({ sizeInBytes: 0, counts: { total: 0 } });
    expect([bus.trace(), bus.faults.list(), await session.getSessionState()]).toEqual([[], [], null]);
    await expect(orders.completeMessage(locked)).rejects.toMatchObject({ code: "MessageLockLost" });

    await send("orders", { messageId: "active", body: "no duplicate" });
    await send("chats", { sessionId: "a", body: "new" });
    await send("other", { body: "awaited" });
    const received = await Promise.all([receiveOne(orders), receiveOne(session), waiting]);
    expect(received.map(({ body }) => body)).toEqual(["no duplicate", "new", "awaited"]);
    await bus.clock.advance(1000);
    expect([await bodies("orders"), await bodies("events/subscriptions/urgent")]).toEqual([
      ["no duplicate"],
      [],
    ]);
  });

  test("a send that races with it is kept whole or forgotten whole: message, trace and id", async () => {
    const queues = Array.from({ length: 10 }, (_, at) => ({
      name: `q${at}`,
      requiresDuplicateDetection: true,
    }));
    const { bus, client, bodies, steps } = await useKit({ queues, topics: [] });
    const sender = client.createSender("q0");
    await sender.sendMessages({ body: "opens the link" });
    for (let round = 0; round < 24; round++) {
      const messageId = `id-${round}`;
      const sent = sender.sendMessages({ body: "racing", messageId });
      for (let turn = 0; turn < round % 6; turn++) await new Promise(setImmediate);
      await Promise.all([bus.reset(), sent]);
      const isKept = (await bodies("q0")).length > 0;
      await sender.sendMessages({ body: "again", messageId });
      expect(steps(messageId)).toEqual(isKept ? ["sent", "duplicate"] : ["sent"]);
      expect(await bodies("q0")).toEqual([isKept ? "racing" : "again"]);
    }
  });

  test("catches messages that are being forwarded, and lasts past a restart", async () => {
    const data = join(useFile(""), "../data");
    const queues = [{ name: "a" }, { name: "b", forwardTo: "a" }, { name: "c", forwardTo: "b" }];
    const { bus, send, client } = await useKit({ data, queues, topics: [] });
    await send("c", ...Array.from({ length: 3000 }, (_, body) => ({ body })));
    await bus.reset();
    await client.close();
    await bus.close();
    const { bodies } = await useKit({ data, queues, topics: [] });
    expect(await Promise.all(["a", "b", "c"].map(bodies))).toEqual([[], [], []]);
  });
});

describe("the manual clock", () => {
  test("one advance runs a chain of deadlines in order, and a client works after a week", async () => {
    const queues = [
      {
        name: "first",
        defaultMessageTimeToLive: "PT1H",
        deadLetteringOnMessageExpiration: true,
        forwardDeadLetteredMessagesTo: "other",
      },
      { name: "other" },
      { name: "brief", autoDeleteOnIdle: "P1D" },
    ];
    const { bus, send, receiver } = await useKit({ queues });
    const startMs = bus.clock.now();
    await send("first", { messageId: "m", body: 1, scheduledEnqueueTimeUtc: new Date(startMs + 3_600_000) });
    await bus.clock.advance("P7D");

    const hours = bus.trace("m").map(({ event, time }) => [event, (Date.parse(time) - startMs) / 3_600_000]);
    expect(hours).toEqual([
      ["sent", 0],
      ["activated", 1],
      ["expired", 2],
      ["deadLettered", 2],
      ["forwarded", 2],
    ]);
    await expect(bus.messages("brief")).rejects.toThrow("no entity");
    const other = receiver("other");
    await other.completeMessage(await receiveOne(other));
    await send("first", { body: 2 });
  });

  test("when it has fallen behind, locks do not look spent to a client, and still end by it", async () => {
    let realLeadMs = -600_000;
    const realClock = {
      now: () => Date.now() + realLeadMs,
      at: (timeMs, task) => systemClock.at(timeMs - realLeadMs, task),
    };
    const bus = libraryOf(await startHost({ clock: "manual", ...ENTITIES }, { realClock }));
    onTestFinished(() => bus.close());
    realLeadMs = 0;
    const client = useClient(bus.connectionString);
    await client.createSender("orders").sendMessages({ body: 1 });
    const orders = client.createReceiver("orders", { maxAutoLockRenewalDurationInMs: 0 });
    const message = await receiveOne(orders);
    const session = await client.acceptSession("chats", "a");
    const ends = [message.lockedUntilUtc, await orders.renewMessageLock(message)];
    ends.push(session.sessionLockedUntilUtc, await session.renewSessionLock());
    for (const end of ends) expect(end - Date.now()).toBeGreaterThan(15_000);

    await bus.clock.advance("30s");
    await expect(orders.completeMessage(message)).rejects.toMatchObject({ code: "MessageLockLost" });
  });

  test.each([-1, 1.5, "5", "soon", "P11Y", Number.NaN])("it does not advance by %j", async (duration) => {
    const { bus } = await useKit();
    await expect(bus.clock.advance(duration)).rejects.toThrow("90s or PT5M");
  });
});
