import { once } from "node:events";
import { parseServiceBusConnectionString } from "@azure/service-bus";
import rhea from "rhea";
import { expect, test } from "vitest";
import { useClient } from "../support/busway.ts";
import { child, namespace, queue, template, useDeployments } from "./support.ts";

const REFUSED = /Ip has been prevented to connect to the endpoint/;
const LOOPBACK = ["127.0.0.0/8", "::1"];

const ruleSet = (masks, rest = {}, apiVersion = "2024-01-01") =>
  child(
    "networkRuleSets",
    "shop/default",
    { ipRules: masks.map((ipMask) => ({ ipMask })), ...rest },
    { apiVersion },
  );
const only = (masks) => ruleSet(masks, { defaultAction: "Deny" });
const filters = (action) =>
  LOOPBACK.map((ipMask, index) => child("ipFilterRules", `shop/f${index}`, { ipMask, action }));

async function useShop(rules) {
  const server = await useDeployments({ queues: [{ name: "open" }] });
  const result = await server.deploy(template([namespace("shop"), queue("shop/orders"), ...rules]));
  const { connectionString } = await server.show("shop");
  const send = () => useClient(connectionString).createSender("orders").sendMessages({ body: 1 });
  return { ...server, result, shopConnection: connectionString, send };
}

test.each([
  ["a rule set for other addresses", [only(["203.0.113.0/24"])]],
  ["an old rule set, whose default action is Deny", [ruleSet(["203.0.113.7"], {}, "2017-04-01")]],
  ["a filter rule that rejects", filters("Reject")],
])("%s shuts a client out of its namespace alone", async (_what, rules) => {
  const { send, adminOf, client } = await useShop(rules);
  await expect(send()).rejects.toMatchObject({
    code: "UnauthorizedAccess",
    message: expect.stringMatching(REFUSED),
  });
  await expect((await adminOf("shop")).getQueue("orders")).rejects.toMatchObject({ statusCode: 401 });
  await client.createSender("open").sendMessages({ body: 1 });
});

test.each([
  ["a rule set with its address", [only(LOOPBACK)], 0],
  ["a filter rule that accepts, before the rule set", [only(["203.0.113.7"]), ...filters("Accept")], 0],
  ["rules whose default action is Allow", [ruleSet(["203.0.113.7"])], 1],
  ["Deny without a rule", [only([])], 1],
])("%s lets a client in", async (_what, rules, unenforcedCount) => {
  const { send, result } = await useShop(rules);
  await send();
  expect(result.unenforced).toHaveLength(unenforcedCount);
});

test("a new rule ends the connections that it shuts out, and can be taken back from the same address", async () => {
  const { deploy, shopConnection, send } = await useShop([]);
  const {
    endpoint,
    sharedAccessKeyName: username,
    sharedAccessKey: password,
  } = parseServiceBusConnectionString(shopConnection);
  const connect = () =>
    rhea
      .create_container()
      .connect({ host: "localhost", port: new URL(endpoint).port, username, password, reconnect: false })
      .on("disconnected", () => {});
  const connection = connect();
  await once(connection.open_receiver("orders"), "receiver_open");

  const closed = once(connection, "connection_error");
  await deploy(template([only(["203.0.113.7"])]));
  await closed;
  expect(connection.error.description).toMatch(REFUSED);
  const [{ error }] = await once(connect(), "connection_error");
  expect(error.message).toMatch(/Failed to authenticate/);

  await deploy(template([ruleSet([])]));
  await send();
});
