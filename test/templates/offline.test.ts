import { expect, test } from "vitest";
import { findAutoscaleSettings } from "../../src/templates/offline.ts";
import { module, NAMESPACES, namespace, queue, setting, template } from "./support.ts";

const parameters = {
  bus: { type: "string" },
  hook: { type: "secureString" },
  stage: { type: "string" },
  most: { type: "int" },
  least: { type: "string" },
  queues: { type: "array" },
};
const targetResourceUri = `[resourceId('${NAMESPACES}', toLower(concat(parameters('bus'), '-eu')))]`;
const notifications = [{ operation: "Scale", webhooks: [{ serviceUri: "[parameters('hook')]" }] }];

function find(capacity, values = {}) {
  const resources = [
    namespace("[toLower(concat(parameters('bus'), '-eu'))]"),
    queue(
      "[parameters('queues')[copyIndex()]]",
      {},
      { copy: { name: "all", count: "[length(parameters('queues'))]" } },
    ),
    setting(
      "[parameters('bus')]",
      "",
      { minimum: 1, maximum: 4, default: 1, ...capacity },
      { targetResourceUri, notifications },
    ),
  ];
  const content = JSON.stringify(template(resources, { parameters }), null, 2);
  return findAutoscaleSettings({ template: { name: "main.json", content }, values });
}

test("a setting is found without the parameters that only name things", () => {
  const [found, ...others] = find({});
  expect(others).toEqual([]);
  expect(found.isForServiceBus).toBe(true);
  expect(found.resource.setting.profiles[0].capacity).toEqual({ minimum: 1, maximum: 4, default: 1 });
  expect(found.resource.setting.targetResourceUri).toMatch(/namespaces\/<bus>-eu$/);
  expect(found.at(["properties", "profiles", 0], "Odd.").message).toMatch(
    /^main\.json:\d+:11: resources\[2\]\.properties\.profiles\[0\]: Odd\.$/,
  );
});

test.each([
  [{ maximum: "[parameters('most')]" }, { most: "8" }, { maximum: 8 }],
  [{ minimum: "[parameters('least')]", default: 2 }, { least: "2" }, { minimum: 2 }],
  [{ maximum: "[if(equals(parameters('stage'), 'live'), 16, 2)]" }, { stage: "live" }, { maximum: 16 }],
])("a parameter that decides %j is asked for", (capacity, values, expected) => {
  expect(() => find(capacity)).toThrow(`No value is given for '${Object.keys(values)[0]}'`);
  expect(find(capacity, values)[0].resource.setting.profiles[0].capacity).toMatchObject(expected);
});

test("a name that is cut short needs no parameter, and nothing is decided by it", () => {
  const name = "substring(take(concat('sb-', parameters('bus')), 50), 0, 20)";
  const findWith = (maximum, sku) => {
    const more = { name: `[${name}]`, targetResourceUri: `[resourceId('${NAMESPACES}', ${name})]` };
    const resources = [
      { ...namespace(`[${name}]`), sku },
      setting(`[${name}]`, "", { minimum: 1, maximum, default: 1 }, more),
    ];
    const content = JSON.stringify(template(resources, { parameters }));
    return findAutoscaleSettings({ template: { name: "main.json", content } })[0];
  };
  const found = findWith(4, { name: "Basic" });
  expect(found.namespace).toEqual({ name: "sb-<bus>", tier: "Basic" });
  expect(found.resource.setting.name).toBeUndefined();
  expect(findWith(4, { name: "[parameters('stage')]" }).namespace).toBeUndefined();
  expect(() => findWith(`[length(${name})]`, {})).toThrow("No value is given for 'bus'");
});

test("a setting is found inside a module", () => {
  const capacity = { minimum: 1, maximum: "[parameters('most')]", default: 1 };
  const inner = template([setting("scale", "", capacity, { targetResourceUri })], {
    parameters: { bus: parameters.bus, most: parameters.most },
  });
  const given = { bus: { value: "[parameters('bus')]" }, most: { value: 8 } };
  const content = template([module("scaling", inner, given)], { parameters });
  const [found] = findAutoscaleSettings({ template: { name: "main.json", content } });
  expect(found.resource).toMatchObject({
    name: "scale",
    setting: { profiles: [{ capacity: { maximum: 8 } }] },
  });
});
