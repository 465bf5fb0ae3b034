/** Plants canaries, makes things go wrong around them, and searches all that comes out. */

import { pino } from "pino";
import { expect, test } from "vitest";
import { ARM_ROUTES } from "../../src/api/arm/serve.ts";
import { withoutSecrets } from "../../src/errors/without-secrets.ts";
import { DEFAULT_SUBSCRIPTION_ID } from "../../src/resources/placement.ts";
import { faultyStore, freePort } from "../host/support.ts";
import { entry } from "../http/support.ts";
import { connectWith } from "./amqp-client.ts";
import { watchRoutes } from "./host-operations.ts";
import { useWorld } from "./world.ts";

const BODY = "canary-in-a-body";
const PARAMETER = "canary-in-a-secure-parameter";
const WEBHOOK = "canary-in-a-webhook";
const GROUP = `/subscriptions/${DEFAULT_SUBSCRIPTION_ID}/resourceGroups/busway`;
const VERSION = "api-version=2024-01-01";
const JSON_TYPE = { "content-type": "application/json" };

/** The routes whose very purpose is to show the administrator a kind of secret. */
const SHOWS = {
  key: /\/keys|\/backup$|\/namespaces(\/:namespace)?$|\/(queues|topics|hybrid-connections)(\/:name)?$|\/entities/,
  body: /\/inspect\/|\/backup$/,
  webhook: /\/autoscale(\/editor)?$|\/backup$/,
};

function deployment(webhookPort) {
  const id = "[resourceId('Microsoft.ServiceBus/namespaces', 'deployed')]";
  const serviceUri = `http://127.0.0.1:${webhookPort}/${WEBHOOK}?token=${WEBHOOK}`;
  const rule =
    "resourceId('Microsoft.ServiceBus/namespaces/authorizationRules', 'deployed', 'RootManageSharedAccessKey')";
  const resource = (type, apiVersion, name, fields) => ({
    type,
    apiVersion,
    name,
    location: "here",
    ...fields,
  });
  const template = {
    $schema: "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
    contentVersion: "1.0.0.0",
    parameters: { secret: { type: "securestring" } },
    resources: [
      resource("Microsoft.ServiceBus/namespaces", "2024-01-01", "deployed", { sku: { name: "Premium" } }),
      resource("Microsoft.Insights/autoscaleSettings", "2022-10-01", "scale", {
        dependsOn: [id],
        properties: {
          enabled: true,
          targetResourceUri: id,
          profiles: [{ name: "all", capacity: { minimum: "1", maximum: "2", default: "1" }, rules: [] }],
          notifications: [{ operation: "Scale", webhooks: [{ serviceUri }] }],
        },
      }),
    ],
    outputs: {
      secret: { type: "securestring", value: "[parameters('secret')]" },
      key: { type: "securestring", value: `[listKeys(${rule}, '2024-01-01').primaryKey]` },
    },
  };
  return { properties: { mode: "Incremental", template, parameters: { secret: { value: PARAMETER } } } };
}

test("no key, token or message body is in a log, an error, a metric, a trace or an export", async () => {
  const outputs = [];
  const note = (where, value, shown = []) => outputs.push({ where, text: JSON.stringify(value), shown });
  const log = pino({}, { write: (line) => note("the log", line) });
  const routes = watchRoutes();
  const store = faultyStore();
  const world = await useWorld({ log, trace: true }, { store });
  const { host, port, api, call, request, messaging, relaying, relay } = world;

  const admin = `Bearer ${host.adminToken.current}`;
  const arm = (method, path, body?) =>
    request(method, `${path}${path.includes("?") ? "&" : "?"}${VERSION}`, admin, {
      body,
      headers: JSON_TYPE,
    });
  const deployed = await arm(
    "PUT",
    `${GROUP}/providers/Microsoft.Resources/deployments/d`,
    JSON.stringify(deployment(await freePort())),
  );
  expect(deployed.body.error).toBeUndefined();
  note("a deployment", deployed);
  note("a failed notification", await api("POST", "/namespaces/deployed/autoscale/test-notifications"));

  const sas = world.sign(messaging.rules.Manage, "");
  const bearer = await messaging.bearer({ role: "Owner" });
  const connectionString = host.addresses.connectionStringOf(messaging.namespace);
  const wrong = Object.values({
    ...(await messaging.wrong("Manage", "orders")),
    ...(await relaying.wrong("Send", "hc")),
  }).filter(Boolean);
  const client = await connectWith(port, sas);
  const refusalOf = (attempt) =>
    attempt.then(
      () => "taken",
      ({ message }) => message,
    );

  // Messages that are stored, dead-lettered, refused and malformed.
  const sender = await client.sender("orders");
  for (let count = 0; count < 2; count++) await sender.send({ message_id: "traced", body: BODY });
  await (await (await client.receiver("orders")).next()).settle("rejected");
  note("no session", await refusalOf((await client.sender("carts")).send({ body: BODY })));
  note("too large", await refusalOf(sender.send({ body: BODY.repeat(20_000) })));
  note("no message", await refusalOf((await client.sender("orders")).send(Buffer.from(BODY))));
  const batch = { "content-type": "application/vnd.microsoft.servicebus.json" };
  for (const body of [
    BODY,
    `[{"Body":"${BODY}",}]`,
    `["${BODY}"]`,
    `[{"Body":{"a":"${BODY}"}}]`,
    `[${BODY}]`,
  ]) {
    note("a bad batch", await request("POST", "/orders/messages", sas, { body, headers: batch }));
    note(
      "a bad send",
      await request("POST", "/$busway/namespaces/$current/messages/orders/send", admin, {
        body,
        headers: JSON_TYPE,
      }),
    );
    note("a bad resource", await arm("PUT", `${GROUP}/providers/Microsoft.ServiceBus/namespaces/x`, body));
  }

  // Credentials that are refused, damaged or in the wrong place.
  for (const token of [...wrong, sas.slice(0, -30), `${bearer}.`, connectionString]) {
    note("a put token", await client.putToken(token, "carts"));
    for (const path of ["/orders", "/$busway/namespaces/none", `${GROUP}/none?${VERSION}`])
      note(`GET ${path}`, await request("GET", path, token));
    const query = `sb-hc-token=${encodeURIComponent(token)}`;
    note("a relayed request", await relay.request(`/hc?${query}`, { key: "" }));
    note("a handshake", await relay.client("connect", { key: "", query: `${query}&` }).answer);
    note("a bad URL", await request("GET", `/%zz?${query}`));
    note("an unknown method", await request("PURGE", `/hc?${query}`));
  }
  const listener = await relay.listen({ key: world.sign(relaying.rules.Listen, "") });
  listener.send(`{"renewToken": ${sas}}`);
  note("a listener's end", await listener.closed);
  for (const misplaced of [connectionString, sas, bearer]) {
    const { sender } = await connectWith(port, sas);
    note("a link's address", await refusalOf(sender(misplaced)));
    note("an audience", await client.putToken(sas, misplaced));
    note("an entity's name", await call("POST", "/namespaces/$current/queues", { name: misplaced }));
    note("a namespace's name", await call("GET", `/namespaces/${encodeURIComponent(misplaced)}`));
    note("a path", await request("POST", `/${encodeURIComponent(misplaced)}/messages`, sas));
    const body = entry("QueueDescription", `<ForwardTo>${misplaced.replaceAll("&", "&amp;")}</ForwardTo>`);
    note("a forward", await request("PUT", "/new", sas, { body }));
  }
  const { primaryKey } = messaging.rules.Send;
  note(
    "a bad key",
    await call("POST", "/namespaces/$current/keys", {
      name: "n",
      rights: ["Send"],
      primaryKey: `${primaryKey}!`,
    }),
  );
  await arm(
    "POST",
    `${GROUP}/providers/Microsoft.ServiceBus/namespaces/deployed/authorizationRules/RootManageSharedAccessKey/listKeys`,
  );

  // All that can be read, from the routing tables.
  await world.realClock.advance(61_000);
  const names = { queues: "orders", topics: "events", "hybrid-connections": "hc", keys: "Send" };
  for (const { url } of routes.filter(
    ({ method, url }) => method === "GET" && /^\/\$busway\/(?!backup)/.test(url),
  )) {
    const name = names[url.split("/").at(-2)] ?? "orders";
    const shown = Object.keys(SHOWS).filter((kind) => SHOWS[kind].test(url));
    for (const namespace of url.includes(":namespace") ? ["$current", "deployed", "bridge"] : [""]) {
      const path = url
        .replace(":namespace", namespace)
        .replace(":metric", "IncomingRequests")
        .replace(/:\w+/g, name);
      note(
        url,
        await request("GET", path + (url.endsWith("/trace") ? "?messageId=traced" : ""), admin),
        shown,
      );
    }
  }
  const since = `$filter=eventTimestamp ge '${new Date(world.realClock.now() - 3_600_000).toISOString()}'`;
  for (const { method, pattern } of ARM_ROUTES) {
    if (method !== "GET" && !pattern.endsWith("/exportTemplate")) continue;
    const path = pattern
      .replace(":subscriptionId", DEFAULT_SUBSCRIPTION_ID)
      .replace(":resourceGroup", "busway")
      .replace(":name", "d")
      .replace("*", "Microsoft.ServiceBus/namespaces/deployed");
    const query = pattern.endsWith("/values") ? `?${encodeURI(since)}` : "";
    const shown = /autoscaleSettings|deployments\/:name\/exportTemplate/i.test(pattern) ? ["webhook"] : [];
    note(
      pattern,
      await arm(method, path + query, method === "POST" ? '{"resources":["*"]}' : undefined),
      shown,
    );
  }

  const { template } = await api("GET", "/namespaces/deployed/template");
  const values = { webhook1_deployed: `https://hooks.example/${WEBHOOK}` };
  await api("POST", "/deployments", { template: { content: template }, values });
  expect(JSON.stringify(await api("GET", "/namespaces/deployed/autoscale"))).toContain(
    values.webhook1_deployed,
  );

  // A store that fails while it holds a message and a key.
  store.fail("commit");
  note("a failed send", await request("POST", "/orders/messages", sas, { body: BODY }));
  note(
    "a failed key",
    await call("POST", "/namespaces/southern/keys", { name: "n", rights: ["Send"], primaryKey }),
  );
  store.fail();

  const signatureOf = (token) => /sig=([^&]+)/.exec(token)?.[1] ?? token.split(/[ .]/).at(-1);
  const rules = host.namespaces.list().flatMap(({ description }) => description.authorizationRules);
  const canaries = {
    key: [...rules, relaying.ownRule("hc")].flatMap((rule) => [rule.primaryKey, rule.secondaryKey]),
    token: [...wrong, sas, bearer].map(signatureOf),
    body: [BODY],
    parameter: [PARAMETER],
    webhook: [WEBHOOK],
  };
  // Any long run of letters gives a secret away, however the rest is escaped or cut.
  const tracesOf = (secret) => [
    ...(secret.startsWith("canary")
      ? [secret]
      : (secret.replace(/%\w\w/g, "/").match(/[a-z\d]{10}/gi) ?? [])),
    Buffer.from(secret).toString("base64").slice(0, 16),
    Buffer.from(secret).toString("hex").slice(0, 24),
    [...Buffer.from(secret)].slice(0, 12).join(","),
  ];
  const found = outputs.flatMap(({ where, text, shown }) =>
    Object.entries(canaries)
      .filter(([, secrets]) => secrets.flatMap(tracesOf).some((trace) => text.includes(trace)))
      .map(([kind]) => ({ where, kind, isMeant: shown.includes(kind) })),
  );
  expect([
    ...new Set(found.filter(({ isMeant }) => !isMeant).map(({ kind, where }) => `a ${kind} in ${where}`)),
  ]).toEqual([]);

  // The search can find a secret, and had something to search.
  expect(new Set(found.map(({ kind }) => kind))).toEqual(new Set(["key", "body", "webhook"]));
  const textOf = (place) => outputs.flatMap(({ where, text }) => (where.endsWith(place) ? text : [])).join();
  expect(textOf("the log")).toContain("The disk is gone");
  expect(textOf("/trace")).toContain("deadLettered");
  expect(textOf("/prometheus")).toContain("orders");
  expect(textOf("/values")).toMatch(/listKeys/i);
  expect(textOf("/template")).toContain("autoscaleSettings");
}, 30_000);

test("an error hides a secret that it would quote, and keeps the rest", () => {
  expect(withoutSecrets("'Endpoint=sb://a;SharedAccessKeyName=b;SharedAccessKey=c+/=;EntityPath=d'")).toBe(
    "'Endpoint=sb://a;SharedAccessKeyName=b;SharedAccessKey=***;EntityPath=d'",
  );
  expect(withoutSecrets("https://me:secret@host:1/a and sb://host:1/b@c")).toBe(
    "https://me:***@host:1/a and sb://host:1/b@c",
  );
  expect(withoutSecrets("sr=a&sig=b%3D&se=1 or eyJa.eyJb.c")).toBe("sr=a&sig=***&se=1 or eyJa.***");
});
