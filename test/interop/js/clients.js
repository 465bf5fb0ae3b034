/** Scenarios that need a client of their own kind. */

import assert from "node:assert/strict";
import { WebSocket } from "ws";
import { bodies, setting, WITHOUT_RETRIES } from "./run.js";

export const clientScenarios = {
  async "error-wrong-key"(run) {
    run.use(setting("WRONG_KEY_CONNECTION_STRING"), WITHOUT_RETRIES);
    await assert.rejects(run.send({ body: "refused" }), { code: "UnauthorizedAccess" });
  },

  async tls(run) {
    run.use(setting("TLS_CONNECTION_STRING"), WITHOUT_RETRIES);
    await run.roundTrip();
  },

  async websocket(run) {
    const sockets = [];
    class WatchedSocket extends WebSocket {
      constructor(...args) {
        super(...args);
        sockets.push(this);
      }
    }
    const options = {
      customEndpointAddress: `https://${setting("HOST")}:${setting("PORT")}`,
      webSocketOptions: { webSocket: WatchedSocket },
    };
    run.use(setting("TLS_CONNECTION_STRING"), { ...WITHOUT_RETRIES, ...options });
    await run.roundTrip();
    assert.equal(sockets.length, 1);
  },

  async "token-credential"(run) {
    const getToken = async () => ({ token: setting("TOKEN"), expiresOnTimestamp: Date.now() + 3_600_000 });
    run.use(`${setting("HOST")}:${setting("PORT")}`, { getToken }, WITHOUT_RETRIES);
    await run.roundTrip();
  },

  async administration(run) {
    const admin = new run.sdk.ServiceBusAdministrationClient(
      setting("TLS_CONNECTION_STRING"),
      WITHOUT_RETRIES,
    );
    const queue = await admin.createQueue(run.entity, { lockDuration: "PT45S" });
    await admin.updateQueue({ ...queue, maxDeliveryCount: 4 });
    const { lockDuration, maxDeliveryCount } = await admin.getQueue(run.entity);
    assert.deepEqual([lockDuration, maxDeliveryCount], ["PT45S", 4]);
    await run.send({ body: "counted" });
    assert.equal((await admin.getQueueRuntimeProperties(run.entity)).activeMessageCount, 1);
    assert.ok((await namesOf(admin.listQueues())).includes(run.entity));
    await admin.deleteQueue(run.entity);
    assert.equal(await admin.queueExists(run.entity), false);

    await admin.createTopic("administered");
    await admin.createSubscription("administered", "audit");
    await admin.createRule("administered", "audit", "sales", { subject: "sale" });
    await admin.deleteRule("administered", "audit", "$Default");
    assert.deepEqual(await namesOf(admin.listRules("administered", "audit")), ["sales"]);
    await admin.deleteTopic("administered");
    assert.equal(await admin.topicExists("administered"), false);
  },

  async restart(run) {
    run.use(setting("CONNECTION_STRING"), { retryOptions: { retryDelayInMs: 100 } });
    const [sender, receiver] = [run.sender(), run.receiver()];
    await sender.sendMessages({ body: "first" });
    await run.consume(receiver, 1);
    await sender.sendMessages({ body: "before" });

    assert.equal((await fetch(setting("RESTART_URL"), { method: "POST" })).status, 204);

    await sender.sendMessages({ body: "after" });
    assert.deepEqual(bodies(await run.consume(receiver, 2)), ["before", "after"]);
    await run.expectEmpty();
  },
};

async function namesOf(items) {
  const names = [];
  for await (const { name } of items) names.push(name);
  return names;
}
