import { expect, test } from "vitest";
import { temporaryFolder } from "../auth/support.ts";
import { hostApi, peekBodies, send } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";
import { namespace, queue, template } from "../templates/support.ts";
import {
  deploymentId,
  groupId,
  namesOf,
  namespaceId,
  premium,
  restClient,
  SUBSCRIPTION,
  useArm,
} from "./support.ts";

const ROOT_RULE =
  "resourceId('Microsoft.ServiceBus/namespaces/authorizationRules', 'shop', 'RootManageSharedAccessKey')";
const SHOP = template(
  [
    namespace("shop", { location: "[resourceGroup().location]" }),
    queue("shop/orders", { maxDeliveryCount: "[parameters('tries')]" }),
    { type: "Microsoft.Storage/storageAccounts", name: "files" },
  ],
  {
    parameters: { tries: { type: "int" }, password: { type: "secureString", defaultValue: "" } },
    outputs: {
      connection: { type: "string", value: `[listKeys(${ROOT_RULE}, '2021-11-01').primaryConnectionString]` },
      hidden: { type: "securestring", value: "[parameters('password')]" },
    },
  },
);

function shopWith(tries, rest = {}) {
  const parameters = { tries: { value: tries }, password: { value: "open-sesame" } };
  return { properties: { mode: "Incremental", template: SHOP, parameters, ...rest } };
}

test("a group is made, labelled, found by its tag, and stays where it was made", async () => {
  const { rest } = await useArm();
  const kitchen = groupId(encodeURIComponent("Küche"));
  expect((await rest("HEAD", kitchen)).status).toBe(404);
  expect((await rest("PUT", kitchen, { location: "West Europe" })).status).toBe(201);
  const { body } = await rest("PATCH", kitchen, { tags: { team: "it's" } });
  expect(body).toMatchObject({ id: groupId("Küche"), location: "westeurope", tags: { team: "it's" } });

  const list = async (query) =>
    namesOf((await rest("GET", `${SUBSCRIPTION}/resourcegroups?${query}`)).body.value);
  expect(await list("")).toEqual(["busway", "Küche"]);
  expect(await list("$filter=tagName eq 'TEAM' and tagValue eq 'it''s'")).toEqual(["Küche"]);
  expect((await rest("PUT", kitchen, { location: "eastus" })).body.error.code).toBe(
    "InvalidResourceGroupLocation",
  );
  expect((await rest("PUT", groupId("bare"), {})).body.error.code).toBe("LocationRequired");
  expect((await rest("PUT", groupId("dot."), { location: "local" })).status).toBe(400);
});

test("deleting a group deletes its namespaces and its history, and no others", async () => {
  const { rest } = await useArm();
  await rest("PUT", groupId("shops"), { location: "local" });
  await rest("PUT", deploymentId("first", "shops"), shopWith(3));
  const contents = await rest("GET", `${groupId("shops")}/resources`);
  expect(contents.body.value).toMatchObject([{ id: namespaceId("shop", "shops") }]);

  expect((await rest("DELETE", groupId("shops"))).status).toBe(200);
  expect((await rest("HEAD", groupId("shops"))).status).toBe(404);
  expect(namesOf((await rest("GET", `${SUBSCRIPTION}/resources`)).body.value)).toEqual(["busway"]);
  await rest("PUT", groupId("shops"), { location: "local" });
  expect((await rest("GET", deploymentId("first", "shops"))).body.error.code).toBe("DeploymentNotFound");
});

test("the default group cannot be deleted, and loses nothing in the attempt", async () => {
  const { rest } = await useArm();
  await rest("PUT", namespaceId("archive"), premium(1));
  expect((await rest("DELETE", groupId("BUSWAY"))).status).toBe(409);
  expect((await rest("GET", namespaceId("archive"))).status).toBe(200);
});

test("a deployment has ended when it is answered, and keeps no secure value", async () => {
  const { rest } = await useArm();
  await rest("PUT", groupId("shops"), { location: "northeurope" });
  const id = deploymentId("first", "shops");
  const { status, body } = await rest("PUT", id, shopWith(3));
  expect([status, body.properties.provisioningState]).toEqual([201, "Succeeded"]);
  expect(body.properties).toMatchObject({
    parameters: { tries: { type: "Int", value: 3 }, password: { type: "SecureString" } },
    outputs: { hidden: { type: "SecureString" } },
    outputResources: [
      { id: namespaceId("shop", "shops") },
      { id: `${namespaceId("shop", "shops")}/queues/orders` },
    ],
    diagnostics: [{ code: "ResourceSkipped", target: "Microsoft.Storage/storageAccounts/files" }],
  });
  expect(JSON.stringify(body)).not.toContain("open-sesame");
  await send(body.properties.outputs.connection.value, "orders", "hello");

  expect((await rest("GET", id)).body).toEqual(body);
  expect((await rest("GET", namespaceId("shop", "shops"))).body.location).toBe("northeurope");
  expect((await rest("POST", `${id}/exportTemplate`)).body).toEqual({ template: SHOP });
  const operations = (await rest("GET", `${groupId("shops")}/deployments/first/operations`)).body.value;
  expect(operations.map(({ properties }) => properties.targetResource.resourceName)).toEqual([
    "shop",
    "shop/orders",
  ]);
  expect((await rest("POST", `${id}/cancel`)).status).toBe(409);

  expect((await rest("DELETE", id)).status).toBe(204);
  expect((await rest("HEAD", id)).status).toBe(404);
  expect(await peekBodies(body.properties.outputs.connection.value, "orders")).toEqual(["hello"]);
});

test("a secure property of a defined type is not kept either, and other defined types are", async () => {
  const { rest } = await useArm();
  const login = { type: "object", properties: { password: { type: "securestring" } } };
  const deployWith = async (definition) => {
    const declared = { $ref: "#/definitions/login" };
    const content = template(
      {},
      {
        languageVersion: "2.0",
        definitions: { login: definition },
        parameters: { login: declared },
        outputs: { login: { ...declared, value: "[parameters('login')]" } },
      },
    );
    const properties = { template: content, parameters: { login: { value: { password: "open-sesame" } } } };
    const { parameters, outputs } = (await rest("PUT", deploymentId("login"), { properties })).body
      .properties;
    return [parameters.login, outputs.login];
  };
  expect(await deployWith(login)).toEqual([{ type: "Object" }, { type: "Object" }]);
  const kept = { type: "Object", value: { password: "open-sesame" } };
  expect(await deployWith({ type: "object" })).toEqual([kept, kept]);
});

test("validation and what-if change nothing", async () => {
  const { rest } = await useArm();
  const id = deploymentId("first");
  expect((await rest("POST", `${id}/validate`, shopWith(3))).body.properties.validatedResources).toHaveLength(
    2,
  );
  expect((await rest("GET", namespaceId("shop"))).status).toBe(404);
  expect((await rest("GET", id)).status).toBe(404);

  const failed = { status: 200, body: { status: "Failed", error: { code: "InvalidTemplate" } } };
  expect(await rest("POST", `${id}/whatIf`, shopWith(0))).toMatchObject(failed);

  await rest("PUT", id, shopWith(3));
  const { changes } = (await rest("POST", `${id}/whatIf`, shopWith(7))).body.properties;
  expect(changes).toMatchObject([
    { changeType: "NoChange" },
    { changeType: "Modify", delta: [{ path: "properties.maxDeliveryCount", before: 3, after: 7 }] },
  ]);
  expect((await rest("GET", `${namespaceId("shop")}/queues/orders`)).body.properties.maxDeliveryCount).toBe(
    3,
  );
});

test("a deployment that cannot be done as asked changes nothing", async () => {
  const { rest } = await useArm();
  const refusals = [
    [shopWith(0), "InvalidTemplate", /resources\[1\]\.properties\.maxDeliveryCount/],
    [shopWith(3, { mode: "complete" }), "BadRequest", /Complete mode/],
    [shopWith(3, { templateLink: { uri: "https://templates.invalid/a.json" } }), "BadRequest", /no linked/],
    [{ properties: {} }, "BadRequest", /'Template' is missing/],
  ];
  for (const [request, code, cause] of refusals) {
    const { status, body } = await rest("PUT", deploymentId("first"), request);
    expect([status, body.error.code, body.error.message]).toEqual([400, code, expect.stringMatching(cause)]);
  }
  expect((await rest("GET", namespaceId("shop"))).status).toBe(404);
});

test("a template's own text is taken as the Azure CLI splices it in", async () => {
  const { rest } = await useArm();
  const text = `\uFEFF// it's "mine"\n{ "resources": [], "parameters": { "note": { "type": "string" } },
    "outputs": { "note": { "type": "string", "value": "[concat(parameters('note'),\n '!')]" } } }`;
  const request = `{"properties": {"parameters": {"note": {"value": "a, template: b"}}, template:${text}}}`;
  const { body } = await rest("PUT", deploymentId("spliced"), request);
  expect(body.properties.outputs.note.value).toBe("a, template: b!");
});

test("a group's export deploys to no change", async () => {
  const { rest } = await useArm({ queues: [{ name: "orders", lockDuration: "PT20S" }] });
  const { body } = await rest("POST", `${groupId()}/exportTemplate`, { resources: ["*"] });
  const { changes } = (await rest("POST", `${deploymentId("back")}/whatIf`, { properties: body })).body
    .properties;
  expect(changes).toContainEqual(expect.objectContaining({ resourceId: `${namespaceId()}/queues/orders` }));
  expect(changes.filter(({ changeType }) => changeType !== "NoChange")).toEqual([]);
});

test("groups, the activity log and deployments, also the command line's, outlast a restart", async () => {
  const data = temporaryFolder();
  const { bus: first, clock } = await useBusway({ data });
  const before = restClient(first.port, first.adminToken);
  await before("PUT", groupId("empty"), { location: "local" });
  await before("PUT", deploymentId("first"), shopWith(3));
  await clock.advance(1);
  await hostApi(first)("POST", "/deployments", { template: { name: "main.json", content: template([]) } });
  await first.close();

  const { rest } = await useArm({ data });
  await rest("PATCH", groupId("empty"), {});
  expect(namesOf((await rest("GET", deploymentId(""))).body.value)).toEqual(["main", "first"]);
  const log = await rest("GET", `${SUBSCRIPTION}/providers/Microsoft.Insights/eventtypes/management/values`);
  expect(log.body.value.map(({ status }) => status.value)).toEqual(["Succeeded", "Succeeded", "Succeeded"]);
});
