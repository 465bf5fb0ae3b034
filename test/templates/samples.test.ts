/** Public templates, where ../shared/samples has them. None has a notification. */

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { findAutoscaleSettings } from "../../src/templates/offline.ts";
import { changed, useDeployments } from "./support.ts";

const samples = fileURLToPath(new URL("../../../shared/samples/", import.meta.url));
const read = (file) => readFileSync(join(samples, file), "utf8");

const PROVIDERS = "/subscriptions/a/resourceGroups/b/providers";
const VAULT = `${PROVIDERS}/Microsoft.KeyVault/vaults/v`;
const RULE = { name: "r", filterType: "SqlFilter", sqlFilter: { sqlExpression: "a = 1" } };

/** With how many resources each deploys, and the values that no parameters file gives. */
const TEMPLATES = [
  ["templates/quickstart-servicebus-create-authrule-namespace-and-queue", 4],
  ["templates/quickstart-servicebus-create-namespace-geo-recoveryconfiguration", 2],
  ["templates/quickstart-servicebus-create-topic-and-subscription", 3],
  ["templates/quickstart-servicebus-create-topic-subscription-rule", 4],
  ["templates/quickstart-servicebus-namespace-ipfilter", 2],
  // Its file has one placeholder for both queues' names.
  ["templates/quickstart-servicebus-queue", 3, { serviceBusQueueName2: "second" }],
  ["templates/portal-export-dex-rs-ingestion", 12],
  ["templates/bicep-avm-servicebus-queue", 1, { namespaceName: "busway", name: "q" }],
  [
    "templates/bicep-avm-servicebus-namespace",
    8,
    {
      name: "shop",
      queues: [
        { name: "q", authorizationRules: [{ name: "k", rights: ["Send"] }], lock: { kind: "CanNotDelete" } },
      ],
      topics: [{ name: "t", subscriptions: [{ name: "s", rules: [RULE] }] }],
      networkRuleSets: { ipRules: [{ action: "Allow", ipMask: "10.0.0.0/8" }] },
      managedIdentities: { systemAssigned: true },
      privateEndpoints: [{ subnetResourceId: `${PROVIDERS}/Microsoft.Network/virtualNetworks/v/subnets/s` }],
      roleAssignments: [{ principalId: "p", roleDefinitionIdOrName: "Owner" }],
      customerManagedKey: { keyName: "k", keyVaultResourceId: VAULT },
    },
  ],
  [
    "autoscale/servicebus-article.template",
    3,
    { serviceBusNamespaceName: "shop", serviceBusQueueName: "q", autoScaleSettingName: "s" },
  ],
  [
    "templates/quickstart-azure-relay-create-hybridconnection",
    2,
    { namespaceName: "edge", hybridConnectionName: "h" },
  ],
  [
    "templates/quickstart-azure-relay-create-all-resources",
    2,
    { namespaceName: "edge", hybridConnectionName: "h", wcfRelayName: "w", wcfRelayType: "Http" },
  ],
  [
    "templates/bicep-avm-relay-hybrid-connection",
    4,
    { namespaceName: "existing", name: "printer", userMetadata: "" },
  ],
  ["autoscale/docs-multiprofile.template", 0],
  ["autoscale/quickstart-vmss.template", 0],
];

describe.skipIf(!existsSync(samples))("public templates", () => {
  test.each(TEMPLATES)(
    "%s deploys, and neither a second time nor its export changes anything",
    async (name, count, values) => {
      const { deploy, whatIf, call, bus } = await useDeployments();
      if (values?.namespaceName === "existing")
        await bus.createNamespace({ name: "existing", kind: "Relay" });
      const file = `${name.replace(".template", "")}.parameters.json`;
      const parameters = existsSync(join(samples, file)) ? { content: read(file) } : undefined;
      const content = read(`${name}.json`);
      expect(changed(await deploy(content, { parameters, values }))).toHaveLength(count);
      expect(changed(await whatIf(content, { parameters, values }))).toEqual([]);
      expect(changed(await whatIf((await call("GET", "/template")).template))).toEqual([]);
    },
  );

  test("every template is listed above", () => {
    const names = readdirSync(join(samples, "templates")).filter((name) =>
      /(?<!\.parameters)\.json$/.test(name),
    );
    const ours = names.map((name) => `templates/${name.slice(0, -5)}`);
    expect(TEMPLATES.map(([name]) => name)).toEqual(expect.arrayContaining(ours));
  });

  test("the setting of Microsoft's article is read with no parameters", () => {
    const template = { name: "article.json", content: read("autoscale/servicebus-article.template.json") };
    const [{ resource }] = findAutoscaleSettings({ template });
    expect(resource.setting.profiles[1].rules.map(({ metricTrigger }) => metricTrigger.threshold)).toEqual([
      75, 25,
    ]);
  });
});
