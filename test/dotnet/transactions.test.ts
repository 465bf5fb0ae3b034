import { describe, expect, test } from "vitest";
import { array, int, list, long, stringMap, symbolMap, timestamp, uint } from "../../src/amqp/values.ts";
import { composite, decodeMessage, encodeMessage } from "../amqp/frames.ts";
import { START_MS } from "../amqp/raw-client.ts";
import { byString, inTransaction, text, useDotnet } from "./client.ts";

const ACCEPTED = composite("accepted");
const ENDINGS = [
  ["commit", false],
  ["rollback", true],
];

async function useQueues() {
  const server = await useDotnet({ queues: [{ name: "q" }, { name: "other" }] });
  const observer = await server.connect();
  const bodiesIn = async (path) => {
    const request = await observer.management(path);
    const { body } = await request("peek-message", {
      "from-sequence-number": long(1),
      "message-count": int(200),
    });
    return (body.messages?.items ?? []).map((entry) =>
      decodeMessage(byString(entry).message).data.toString(),
    );
  };
  return { ...server, observer, bodiesIn };
}

describe.each(ENDINGS)("a TransactionScope that ends in a %s", (_ending, fails) => {
  test("spans a send and a completion, each on its own session and each answered at once", async () => {
    const { dotnet, bodiesIn } = await useQueues();
    const [sender, receiver] = [await dotnet.sender("q"), await dotnet.receiver("q")];
    await dotnet.send(sender, text("old"));
    const deliveries = await dotnet.receive(receiver);

    const controller = await dotnet.controller();
    expect(controller.link.attach.target.kind).toBe("coordinator");
    const id = await controller.declare();
    const accepted = inTransaction(id, ACCEPTED);
    expect(await dotnet.settle(receiver, deliveries, accepted)).toEqual([accepted]);
    expect((await dotnet.send(sender, text("new"), { state: inTransaction(id) })).state).toEqual(accepted);
    expect(await bodiesIn("q")).toEqual(["old"]);

    expect((await controller.discharge(id, fails)).kind).toBe("accepted");
    expect(await bodiesIn("q")).toEqual([fails ? "old" : "new"]);
  });

  test("spans pre-settled requests to schedule and to complete a deferred message", async () => {
    const { dotnet, bodiesIn } = await useQueues();
    const [receiver, request] = [await dotnet.receiver("q"), await dotnet.management("q")];
    await dotnet.send(await dotnet.sender("q"), text("deferred"));
    await dotnet.settle(
      receiver,
      await dotnet.receive(receiver),
      composite("modified", { undeliverableHere: true }),
    );
    const numbers = { "sequence-numbers": array("long", [long(1)]), "receiver-settle-mode": uint(1) };
    const [entry] = (await request("receive-by-sequence-number", numbers)).body.messages.items.map(byString);

    const controller = await dotnet.controller();
    const id = await controller.declare();
    const completion = {
      "lock-tokens": array("uuid", [entry["lock-token"]]),
      "disposition-status": "completed",
    };
    expect((await request("update-disposition", completion, id)).statusCode).toEqual(int(200));
    const annotations = symbolMap({ "x-opt-scheduled-enqueue-time": timestamp(START_MS + 1000) });
    const messages = list([
      stringMap({ message: encodeMessage(text("scheduled", { annotations })), "message-id": "id" }),
    ]);
    expect((await request("schedule-message", { messages }, id)).body["sequence-numbers"].items).toHaveLength(
      1,
    );
    expect(await bodiesIn("q")).toEqual(["deferred"]);

    await controller.discharge(id, fails);
    expect(await bodiesIn("q")).toEqual([fails ? "deferred" : "scheduled"]);
  });

  test("crosses entities when the coordinator attaches first, before any token, and shares its session", async () => {
    const { dotnet, observer, bodiesIn } = await useQueues();
    await observer.send(await observer.sender("q"), text("order"));
    const controller = await dotnet.controller();
    const { session } = controller.link;
    const [receiver, sender] = [
      await dotnet.receiver("q", { session }),
      await dotnet.sender("other", { session }),
    ];
    const deliveries = await dotnet.receive(receiver);

    const id = await controller.declare();
    await dotnet.settle(receiver, deliveries, inTransaction(id, ACCEPTED));
    await dotnet.send(sender, text("invoice"), { state: inTransaction(id) });
    await controller.discharge(id, fails);
    expect([await bodiesIn("q"), await bodiesIn("other")]).toEqual(
      fails ? [["order"], []] : [[], ["invoice"]],
    );
  });

  test("sends via another queue, as versions before 7 do", async () => {
    const { dotnet, bodiesIn } = await useQueues();
    await dotnet.putToken("other");
    const properties = { "com.microsoft:transfer-destination-address": "other" };
    const sender = await dotnet.sender("q", { properties });
    const controller = await dotnet.controller();
    const id = await controller.declare();
    await dotnet.send(sender, text("passing"), { state: inTransaction(id) });
    await controller.discharge(id, fails);
    expect([await bodiesIn("q"), await bodiesIn("other")]).toEqual([[], fails ? [] : ["passing"]]);
  });
});

test("the 101st send of a transaction is rejected, with the error that becomes QuotaExceeded", async () => {
  const { dotnet } = await useQueues();
  const [sender, controller] = [await dotnet.sender("q"), await dotnet.controller()];
  const id = await controller.declare();
  const send = async () => (await dotnet.send(sender, text("one more"), { state: inTransaction(id) })).state;
  for (let count = 0; count < 100; count++) expect(await send()).toEqual(inTransaction(id, ACCEPTED));
  expect(await send()).toMatchObject({
    kind: "rejected",
    error: { condition: "amqp:resource-limit-exceeded" },
  });
});

test("closing the controller rolls back, and a later commit is rejected", async () => {
  const { dotnet, bodiesIn } = await useQueues();
  const [sender, first] = [await dotnet.sender("q"), await dotnet.controller()];
  const id = await first.declare();
  await dotnet.send(sender, text("lost"), { state: inTransaction(id) });
  await dotnet.close(first.link);
  const state = await (await dotnet.controller()).discharge(id, false);
  expect(state).toMatchObject({ kind: "rejected", error: { condition: "amqp:transaction:unknown-id" } });
  expect(await bodiesIn("q")).toEqual([]);
});
