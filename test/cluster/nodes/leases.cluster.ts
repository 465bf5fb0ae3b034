/** A node that may have lost its lease serves nothing, and says so in words that clients retry on. */

import { once } from "node:events";
import { expect, test } from "vitest";
import { http, openAmqp, peekBodies, send } from "../../host/support.ts";
import { useCable } from "../support/cable.ts";
import { adminOf, ownerIn, signatureOf, useClient, useNode } from "../support/cluster.ts";
import { useDatabase, usePostgres } from "../support/postgres.ts";

test.each([
  ["stays", () => {}],
  ["closes", (connection) => connection.close()],
])("a resumed owner delivers and accepts nothing for a client that %s during its pause", async (_, then) => {
  const url = await useDatabase();
  const a = await useNode(url, "a");
  const b = await useNode(url, "b");
  await adminOf(a).createQueue("orders");
  await send(a.connectionString, "orders", "first");
  await send(a.connectionString, "orders", "second");

  // The first delivery brings both messages into the owner's memory.
  const connection = await openAmqp(a.port, a.connectionString);
  const receiver = connection.open_receiver({ source: "orders", credit_window: 0, autoaccept: false });
  const sender = connection.open_sender("orders");
  receiver.add_credit(1);
  await Promise.all([once(receiver, "message"), once(sender, "sendable")]);
  const answers = [];
  receiver.on("message", () => answers.push("a delivery"));
  sender.on("accepted", () => answers.push("an acceptance"));

  a.signal("SIGSTOP");
  const successor = useClient(b.connectionString).createReceiver("orders", {
    receiveMode: "receiveAndDelete",
  });
  expect((await successor.receiveMessages(2)).map(({ body }) => body)).toEqual(["first", "second"]);
  receiver.add_credit(1);
  sender.send({ body: "late" });
  await ownerIn(url);
  then(connection);
  const isClosing = !connection.is_open();
  await ownerIn(url);
  a.signal("SIGCONT");

  const [{ error }] = await once(connection, isClosing ? "connection_close" : "connection_error");
  if (!isClosing) expect(error.condition).toBe("amqp:connection:forced");
  expect(answers).toEqual([]);
  expect(await peekBodies(a.connectionString, "orders")).toEqual([]);
});

test("an owner that hears nothing from the database drops its clients before another node can take over", async () => {
  const url = await useDatabase();
  const cable = await useCable(url);
  const a = await useNode(cable.url, "a");
  const connection = await openAmqp(a.port, a.connectionString);
  cable.freeze();
  await once(connection, "connection_error");
  expect(await ownerIn(url)).toBe("a");
  expect(await a.health()).toBe(503);
});

test("while the database is away, sends fail with errors that clients retry", async () => {
  const postgres = await usePostgres();
  const nodes = [await useNode(postgres.url, "a"), await useNode(postgres.url, "b")];
  await adminOf(nodes[0]).createQueue("orders");
  await postgres.stop();

  async function expectRefusals({ connectionString, port }) {
    const headers = { authorization: signatureOf(connectionString) };
    const [refusal, answer] = await Promise.all([
      send(connectionString, "orders", "x").catch((error) => error),
      http(port, "POST", "/orders/messages", { body: "x", headers }),
    ]);
    expect(refusal).toMatchObject({ retryable: true });
    expect(answer.status).toBe(503);
  }
  await Promise.all(nodes.map(expectRefusals));
  await expect.poll(() => Promise.all(nodes.map((node) => node.health()))).toEqual([503, 503]);
  await Promise.all(nodes.map(expectRefusals));

  await postgres.start();
  await send(nodes[1].connectionString, "orders", "again");
  for (const node of nodes) {
    node.signal("SIGTERM");
    const { code, stderr } = await node.ended;
    expect(code).toBe(0);
    expect(stderr).not.toContain(new URL(postgres.url).password);
  }
});
