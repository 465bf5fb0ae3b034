import { expect, test, vi } from "vitest";
import { faultyStore, useHost } from "../host/support.ts";
import { useClient } from "../support/busway.ts";

test.each([
  ["was not applied", "commit", ["before", "after"]],
  ["was applied after all", "committed", ["before", "refused", "after"]],
])(
  "a failed commit that %s is a retryable refusal, and the same client then works",
  async (_, step, bodies) => {
    const store = faultyStore();
    const host = await useHost({ queues: [{ name: "orders" }] }, { store });
    const client = useClient(host.connectionString());
    const sender = client.createSender("orders");
    await sender.sendMessages({ body: "before" });

    store.fail(step);
    await expect(sender.sendMessages({ body: "refused" })).rejects.toMatchObject({
      code: "ServiceBusy",
      retryable: true,
    });
    store.fail();
    await vi.waitFor(() => host.defaultNamespace.broker, { timeout: 10_000 });

    await sender.sendMessages({ body: "after" });
    const receiver = client.createReceiver("orders", { receiveMode: "receiveAndDelete" });
    expect((await receiver.receiveMessages(bodies.length)).map(({ body }) => body)).toEqual(bodies);
  },
);
