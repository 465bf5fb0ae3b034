import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { activeProfile } from "../../src/autoscale/decision/plan.ts";
import { checkFit } from "../../src/autoscale/setting/fit.ts";
import { readSetting, readSettingResource } from "../../src/autoscale/setting/read-setting.ts";
import { writeSettingResource } from "../../src/autoscale/setting/write-setting.ts";
import { inIf, outIf, profile, URI, weekly } from "./support.ts";

const PREMIUM = { name: "busway", tier: "Premium" };

function whole() {
  const dimensions = [{ DimensionName: "EntityName", Operator: "NotEquals", Values: ["Orders"] }];
  const more = { dimensions, metricNamespace: "", metricResourceLocation: "eastus" };
  const fixedDate = { timeZone: "UTC", start: "2030-12-24T00:00:00Z", end: "2030-12-26T23:59:00Z" };
  const email = {
    sendToSubscriptionAdministrator: true,
    sendToSubscriptionCoAdministrators: false,
    customEmails: ["Ops@example.test"],
  };
  return {
    type: "Microsoft.Insights/autoscaleSettings",
    name: "Scale",
    location: "East US",
    tags: { Team: "Orders" },
    properties: {
      name: "Scale",
      enabled: false,
      targetResourceUri: URI,
      targetResourceLocation: "East US",
      profiles: [
        profile([outIf("ActiveMessages/each > 7.5", "+2", more), inIf("ActiveMessages < 1", "-50%", more)]),
        weekly("nights", "Monday Friday", "21:30", "W. Europe Standard Time"),
        profile([], [16, 16], { name: "sale", fixedDate }),
      ],
      notifications: [
        {
          operation: "Scale",
          email,
          webhooks: [{ serviceUri: "https://example.test/?k=1", properties: { Key: "V" } }],
        },
      ],
      predictiveAutoscalePolicy: { scaleMode: "ForecastOnly", scaleLookAheadTime: "PT10M" },
    },
  };
}

function withValueAt(path, value) {
  const resource = whole();
  const steps = path.split(".");
  const key = steps.pop();
  steps.reduce((parent, step) => parent[step], resource.properties)[key] = value;
  return resource;
}

function refusalOf(run) {
  try {
    run();
  } catch (error) {
    return `${error.path.join(".")}: ${error.reason}`;
  }
}

test("every field is written back as it was read", () => {
  expect(writeSettingResource(readSettingResource(whole()))).toEqual(whole());
});

test("keys and choices may be in any case, while names and maps keep theirs", () => {
  const shouted = JSON.stringify(whole())
    .replace(/"(?!Team|Key)\w+":/g, (key) => key.toUpperCase())
    .replace(
      /"(Average|Increase|NotEquals|Week|Monday|W\. Europe Standard Time|PT5M|ForecastOnly)"/g,
      (text) => text.toLowerCase(),
    );
  expect(readSettingResource(JSON.parse(shouted))).toEqual(readSettingResource(whole()));
});

test("the properties may stand alone, or be merged with the resource as `az` prints them", () => {
  const { properties, ...outer } = whole();
  const { name: _name, ...expected } = readSetting(properties);
  expect(readSettingResource(properties).setting).toEqual(expected);
  const merged = {
    ...properties,
    ...outer,
    id: "/x",
    resourceGroup: "g",
    namePropertiesName: "Scale",
    systemData: null,
  };
  expect(readSettingResource(merged)).toEqual({ ...readSettingResource(whole()), setting: expected });
});

test("numbers, nulls and omissions are read as Azure reads them", () => {
  const { metricTrigger } = outIf("a > 1", "next", {
    threshold: "75.5",
    timeAggregation: null,
    dividePerInstance: null,
  });
  const rules = [
    { metricTrigger, scaleAction: { direction: "Increase", type: "ChangeCount", cooldown: "PT1M" } },
  ];
  const main = {
    ...weekly("main", "1", "0:0"),
    capacity: { minimum: 1, maximum: 2, default: 1 },
    rules,
    fixedDate: null,
  };
  expect(
    readSetting({ profiles: [main], notifications: null, predictiveAutoscalePolicy: null }),
  ).toMatchObject({
    enabled: true,
    notifications: [],
    profiles: [
      {
        recurrence: { schedule: { days: ["Monday"] } },
        rules: [
          {
            metricTrigger: { threshold: 75.5, timeAggregation: "Average", dividePerInstance: false },
            scaleAction: { value: 1 },
          },
        ],
      },
    ],
  });
});

const TRIGGER = "profiles.0.rules.0.metricTrigger";
const ACTION = "profiles.0.rules.0.scaleAction";
const SCHEDULE = "profiles.1.recurrence.schedule";

test.each([
  ["profiles", [], "must have 1 to 20"],
  ["profiles", Array(21).fill({}), "has 21 entries"],
  ["profiles.0.rules", Array(11).fill({}), "must have 0 to 10"],
  ["profiles.1", profile([]), "Only one profile may have no schedule"],
  ["profiles.0.capacity.minimum", "17", "above the maximum"],
  ["profiles.0.capacity.default", "32", "must be 1 to 16"],
  [`${TRIGGER}.treshold`, 1, "Did you mean 'threshold'?"],
  [`${TRIGGER}.threshold`, "7,5", "a number"],
  [`${TRIGGER}.operator`, ">", "GreaterThan"],
  [`${TRIGGER}.timeWindow`, "10 minutes", "Did you mean 'PT10M'?"],
  [`${TRIGGER}.timeWindow`, "P5M", "Did you mean 'PT5M'?"],
  [`${TRIGGER}.timeWindow`, "PT13H", "from PT1M to PT12H"],
  [`${TRIGGER}.timeGrain`, "PT90S", "whole number of minutes"],
  [`${ACTION}.cooldown`, "PT30S", "from PT1M to P7D"],
  [`${ACTION}.value`, "0", "1 to"],
  [`${ACTION}.value`, "16", "InvalidActionValue"],
  ["profiles.1.recurrence.frequency", "Day", "must be Week"],
  [`${SCHEDULE}.timeZone`, "Europe/Berlin", "Did you mean 'W. Europe Standard Time'?"],
  [`${SCHEDULE}.minutes`, [0, 30], "exactly 1"],
  ["profiles.2.recurrence", weekly("", "Monday", "1:0").recurrence, "both a fixedDate and a recurrence"],
  ["profiles.2.fixedDate.start", "24/12/2030", "a time such as"],
  ["profiles.2.fixedDate.end", "2030-12-01", "ends before it starts"],
  ["profiles.2.fixedDate.end", "2032-01-01", "at most 365 days"],
  ["notifications.0.webhooks.0.serviceUri", "file:///secret", "Start it with https://"],
])("%s is refused at its path (case %#)", (path, value, text) => {
  const refusal = refusalOf(() => readSettingResource(withValueAt(path, value)));
  expect(refusal).toContain(`properties.${path}: `);
  expect(refusal).toContain(text);
  expect(refusal).not.toContain("secret");
});

test("an address cannot carry a header", () => {
  const resource = withValueAt("notifications.0.email.customEmails", [
    "a@example.test\r\nBcc: b@example.test",
  ]);
  expect(refusalOf(() => readSettingResource(resource))).toMatch(/customEmails.*one address an entry/);
});

describe("fit for a namespace", () => {
  const warningsWith = (path, value) =>
    checkFit(readSettingResource(withValueAt(path, value)).setting, PREMIUM);

  test.each([
    [`${TRIGGER}.metricName`, "ActiveMessageCount", `${TRIGGER}.metricName: .*Did you mean 'ActiveMessages'`],
    [`${TRIGGER}.dimensions.0.DimensionName`, "Queue", "DimensionName: .*Use EntityName"],
    [
      "profiles.1.capacity",
      { minimum: 5, maximum: 7, default: 5 },
      "profiles.1.capacity: .*1, 2, 4, 8 or 16",
    ],
    [
      "targetResourceUri",
      "/subscriptions/s/providers/Microsoft.Web/serverFarms/x",
      "not a Service Bus namespace",
    ],
  ])("%s is refused", (path, value, pattern) => {
    expect(refusalOf(() => warningsWith(path, value))).toMatch(new RegExp(pattern));
  });

  test("what will not work as written gets a warning", () => {
    expect(warningsWith("predictiveAutoscalePolicy", null)).toEqual([]);
    expect(warningsWith("profiles.0.capacity.maximum", 10)[0]).toContain("can have 1, 2, 4 or 8");
    expect(warningsWith(`${TRIGGER}.metricResourceUri`, "/providers/Microsoft.Storage/x")[0]).toContain(
      "blocks scale-in",
    );
  });
});

const SAMPLES = new URL("../../../shared/samples/autoscale/", import.meta.url);

describe.skipIf(!existsSync(SAMPLES))("Microsoft's samples", () => {
  const sample = (name) => JSON.parse(readFileSync(new URL(name, SAMPLES), "utf8"));

  test.each(["azcli-fixed-date.response.json", "azcli-recurring.response.json"])(
    "%s is read without loss",
    (name) => {
      const { predictiveAutoscalePolicy: _null, ...properties } = sample(name).properties;
      expect(writeSettingResource(readSettingResource(sample(name))).properties).toEqual(properties);
    },
  );

  test("the two profiles go between 16 units and 1", () => {
    const { setting } = readSettingResource(sample("servicebus-article-two-profiles.json"));
    const unitsAt = (time) => activeProfile(setting, Date.parse(time)).profile.capacity.maximum;
    expect(["2030-01-04T20:59Z", "2030-01-06T12:00Z", "2030-01-07T06:00Z"].map(unitsAt)).toEqual([16, 1, 16]);
  });
});
