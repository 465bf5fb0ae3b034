import { once } from "node:events";
import rhea from "rhea";
import { describe, expect, test } from "vitest";
import { useAmqp } from "./amqp-client.ts";
import { bodies, HOUR, MINUTE, range, refused, useMessaging } from "./support.ts";

const SPANS = "Local transactions cannot span multiple top-level entities";
const ROLLED_BACK = "amqp:transaction:rollback";

/** The form decides which link is attached first, and how `out` is addressed. */
async function useTransactions(form, { inSettings = {}, outSettings = {}, topics = [] } = {}) {
  const busway = await useMessaging({
    queues: [
      { name: "in", ...inSettings },
      { name: "out", ...outSettings },
    ],
    topics,
  });
  const amqp = await useAmqp(busway);
  const early = form === "cross-entity" ? await amqp.coordinator() : undefined;
  const toIn = await amqp.sender("in");
  const coordinator = early ?? (await amqp.coordinator());
  const toOut = () =>
    form === "send-via"
      ? amqp.sender("in", { "com.microsoft:transfer-destination-address": "out" })
      : amqp.sender("out");
  const contents = async () => [bodies(await busway.peek("in")), bodies(await busway.peek("out"))];
  return { ...busway, ...coordinator, amqp, toIn, toOut, contents };
}

describe.each(["send-via", "cross-entity"])("a %s transaction", (form) => {
  async function useHandOver(options = {}) {
    const busway = await useTransactions(form, options);
    await busway.send("in", "request");
    const request = await (await busway.amqp.receiver("in")).next();
    const id = await busway.begin();
    expect(await request.settle("accepted", id)).toBe("accepted in the transaction");
    expect(await (await busway.toOut()).send({ body: "reply" }, id)).toBe("accepted in the transaction");
    return { ...busway, id };
  }

  test("shows nothing before its commit, which does both", async () => {
    const { id, commit, contents } = await useHandOver();
    expect(await contents()).toEqual([["request"], []]);
    expect(await commit(id)).toBe("accepted");
    expect(await contents()).toEqual([[], ["reply"]]);
    await refused(commit(id), "amqp:transaction:unknown-id");
  });

  test("does neither after a rollback, and leaves the message locked", async () => {
    const { id, rollBack, contents, clock, peek } = await useHandOver();
    await rollBack(id);
    expect(await contents()).toEqual([["request"], []]);
    await clock.advance(MINUTE);
    expect(await peek("in")).toMatchObject([{ deliveryCount: 1 }]);
  });

  test("does neither when the lock ends before the commit", async () => {
    const { id, commit, contents, clock } = await useHandOver();
    await clock.advance(MINUTE);
    await refused(commit(id), "com.microsoft:message-lock-lost");
    expect(await contents()).toEqual([["request"], []]);
  });

  test("does neither when the destination is deleted before the commit", async () => {
    const { id, commit, admin, peek } = await useHandOver();
    await admin.deleteQueue("out");
    await refused(commit(id), "amqp:not-found");
    expect(bodies(await peek("in"))).toEqual(["request"]);
  });

  test("keeps what a disabled destination refuses in the transfer dead-letter queue", async () => {
    const { id, commit, contents, transferDeadLetters } = await useHandOver({
      outSettings: { status: "Disabled" },
    });
    await commit(id);
    expect(await transferDeadLetters("in")).toMatchObject([
      { body: "reply", deadLetterReason: "com.microsoft:entity-disabled" },
    ]);
    await refused(contents(), "MessagingEntityDisabled");
  });
});

describe("a cross-entity session", () => {
  test("refuses a receiver on a second entity", async () => {
    const { amqp } = await useTransactions("cross-entity");
    await amqp.receiver("in");
    await amqp.receiver("in/$DeadLetterQueue");
    await refused(amqp.receiver("out"), "amqp:not-allowed", SPANS);
  });

  test("may start from a subscription, and send to its topic and to a queue", async () => {
    const busway = await useMessaging({
      queues: [{ name: "out" }],
      topics: [{ name: "t", subscriptions: [{ name: "s" }] }],
    });
    await busway.send("t", "request");
    const amqp = await useAmqp(busway);
    const { begin, commit } = await amqp.coordinator();
    const request = await (await amqp.receiver("t/Subscriptions/s")).next();
    const id = await begin();
    await request.settle("accepted", id);
    for (const path of ["t", "out"]) await (await amqp.sender(path)).send({ body: path }, id);
    await commit(id);
    expect([bodies(await busway.peek("t/s")), bodies(await busway.peek("out"))]).toEqual([["t"], ["out"]]);
  });
});

describe("a transaction on one entity", () => {
  test("sends, defers, dead-letters, abandons, schedules and cancels together", async () => {
    const { send, sender, amqp, toIn, begin, commit, peek, deadLetters, fromNow } =
      await useTransactions("plain");
    await send("in", "deferred", "dead", "abandoned", "completed");
    await sender("in").scheduleMessages({ body: "cancelled" }, fromNow(HOUR));
    const before = await peek("in");
    const [{ next }, call, id] = [await amqp.receiver("in"), await amqp.management("in"), await begin()];
    await (await next()).settle("modified", id, { undeliverable_here: true });
    await (await next()).settle("rejected", id);
    await (await next()).settle("modified", id);
    const tokens = rhea.types.wrap_array([(await next()).lockToken], 0x98);
    await call("update-disposition", { "lock-tokens": tokens, "disposition-status": "completed" }, id);
    await toIn.send({ body: "sent" }, id);
    const message_annotations = { "x-opt-scheduled-enqueue-time": fromNow(HOUR) };
    const message = rhea.message.encode({ body: "later", message_annotations });
    await call("schedule-message", { messages: [{ message }] }, id);
    await call("cancel-scheduled-message", { "sequence-numbers": [5] }, id);
    expect(await peek("in")).toEqual(before);

    await commit(id);
    expect(await peek("in")).toMatchObject([
      { body: "deferred", state: "deferred" },
      { body: "abandoned", deliveryCount: 1 },
      { body: "later", state: "scheduled" },
      { body: "sent" },
    ]);
    expect(bodies(await deadLetters("in"))).toEqual(["dead"]);
  });

  test("sets a session's state together with a completion", async () => {
    const { send, amqp, begin, commit, counts } = await useTransactions("plain", {
      inSettings: { requiresSession: true },
    });
    await send("in", { body: "a", sessionId: "A" });
    const source = { address: "in", filter: { "com.microsoft:session-filter": "A" } };
    const request = await (await amqp.receiver("in", { source })).next();
    const [call, id] = [await amqp.management("in"), await begin()];
    const state = async () => (await call("get-session-state", { "session-id": "A" }))["session-state"];
    await request.settle("accepted", id);
    await call("set-session-state", { "session-id": "A", "session-state": Buffer.from("done") }, id);
    expect(await state()).toBeNull();
    await commit(id);
    expect([String(await state()), (await counts("in")).total]).toEqual(["done", 0]);
  });

  test("records an id for duplicate detection only when it commits", async () => {
    const { toIn, begin, commit, rollBack, contents } = await useTransactions("plain", {
      inSettings: { requiresDuplicateDetection: true },
    });
    for (const [body, end] of [rollBack, commit, commit].entries()) {
      const id = await begin();
      await toIn.send({ body, message_id: "m" }, id);
      await end(id);
    }
    expect(await contents()).toEqual([[1], []]);
  });

  test.each([
    ["a second entity", "amqp:not-allowed", async ({ toOut }, id) => (await toOut()).send({ body: "b" }, id)],
    [
      "a bad message",
      "com.microsoft:argument-out-of-range",
      ({ toIn }, id) => toIn.send({ body: "b", ttl: 0 }, id),
    ],
    [
      "a 101st message",
      "amqp:resource-limit-exceeded",
      async ({ toIn }, id) => {
        await Promise.all(range(99).map((body) => toIn.send({ body }, id))).catch(() => {
          throw new Error("Refused too early.");
        });
        await toIn.send({ body: "b" }, id);
      },
    ],
    [
      "a batch delete",
      "amqp:not-implemented",
      async ({ amqp }, id) => (await amqp.management("in"))("batch-delete-messages", {}, id),
    ],
    [
      "a malformed request",
      "com.microsoft:argument-error",
      async ({ amqp }, id) => (await amqp.management("in"))("set-session-state", { "session-id": 1 }, id),
    ],
  ])("is doomed by %s", async (_, code, fail) => {
    const busway = await useTransactions("plain");
    const id = await busway.begin();
    await busway.toIn.send({ body: "a" }, id);
    await refused(fail(busway, id), code);
    await refused(busway.commit(id), ROLLED_BACK);
    expect(await busway.contents()).toEqual([[], []]);
  });

  test("needs one partition key on a partitioned entity", async () => {
    const { toIn, begin } = await useTransactions("plain", { inSettings: { enablePartitioning: true } });
    const id = await begin();
    const keyed = (key) => toIn.send({ body: "a", message_annotations: { "x-opt-partition-key": key } }, id);
    await keyed("x");
    await keyed("x");
    await refused(keyed("y"), "amqp:not-allowed", "same PartitionKey");
  });

  test("ends two minutes after its first operation", async () => {
    const { toIn, begin, commit, clock, contents } = await useTransactions("plain");
    const id = await begin();
    await clock.advance(HOUR);
    await toIn.send({ body: "a" }, id);
    await clock.advance(2 * MINUTE - 1);
    await toIn.send({ body: "b" }, id);
    await clock.advance(1);
    await refused(commit(id), "amqp:transaction:timeout");
    expect(await contents()).toEqual([[], []]);
  });

  test("ends with its control link", async () => {
    const { amqp, toIn, begin, link, contents } = await useTransactions("plain");
    const id = await begin();
    await toIn.send({ body: "a" }, id);
    link.close();
    await once(link, "sender_close");
    await refused((await amqp.coordinator()).commit(id), "amqp:transaction:unknown-id");
    expect(await contents()).toEqual([[], []]);
  });
});

test("a send-via needs no transaction, and counts as a hop", async () => {
  const chain = range(4).map((at) => ({ name: `q${at}`, forwardTo: `q${at + 1}` }));
  const busway = await useMessaging({ queues: [{ name: "via" }, ...chain, { name: "q4" }] });
  const amqp = await useAmqp(busway);
  await (await amqp.sender("via", { "com.microsoft:transfer-destination-address": "q0" })).send({
    body: "a",
  });
  const { message } = await (await amqp.receiver("q3/$DeadLetterQueue")).next();
  expect(message.application_properties.DeadLetterReason).toBe("MaxTransferHopCountExceeded");
  expect(await busway.counts("via")).toMatchObject({ total: 0 });
});

test("the Basic tier has no transactions", async () => {
  const { bus } = await useMessaging();
  const { port, connectionString } = await bus.createNamespace({ name: "basic-tier", tier: "Basic" });
  const { begin } = await (await useAmqp({ bus: { port }, connectionString })).coordinator();
  await refused(begin(), "amqp:not-allowed", "'Basic' tier");
});
