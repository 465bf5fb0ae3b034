import { describe, expect, test } from "vitest";
import { useClient } from "../support/busway.ts";
import { all, backlogSetting, groupId, MINUTE_MS, namesOf, namespaceId, premium, useArm } from "./support.ts";

const SETTING_ID = `${groupId()}/providers/Microsoft.Insights/autoscaleSettings/scaler`;
const iso = (timeMs) => new Date(timeMs).toISOString();
const bodies = (count) => Array.from({ length: count }, (_, body) => ({ body }));

/** A namespace of one unit whose backlog has made its setting scale it to two. */
async function useScaledShop() {
  const arm = await useArm();
  const { serviceBus, monitor, clock } = arm;
  await serviceBus.namespaces.beginCreateOrUpdateAndWait("busway", "shop", premium(1));
  await serviceBus.queues.createOrUpdate("busway", "shop", "orders", {});
  await monitor.autoscaleSettings.createOrUpdate(
    "busway",
    "scaler",
    backlogSetting("shop", { maximum: "2" }),
  );
  const keys = await serviceBus.namespaces.listKeys("busway", "shop", "RootManageSharedAccessKey");
  await useClient(keys.primaryConnectionString).createSender("orders").sendMessages(bodies(10));
  for (let minute = 0; minute < 4; minute++) await clock.advance(MINUTE_MS);
  await expect.poll(async () => (await serviceBus.namespaces.get("busway", "shop")).sku.capacity).toBe(2);
  return arm;
}

/** Three queues that were sent 1, 7 and 3 messages, in one minute each. */
async function useTraffic() {
  const arm = await useArm({ queues: ["few", "many", "some"].map((name) => ({ name })) });
  const { client, clock, monitor } = arm;
  await clock.advance(MINUTE_MS - (clock.now() % MINUTE_MS));
  const startMs = clock.now();
  for (const [queue, count] of Object.entries({ few: 1, many: 7, some: 3 })) {
    await client.createSender(queue).sendMessages(bodies(count));
    await clock.advance(MINUTE_MS);
  }
  const usual = { timespan: `${iso(startMs)}/${iso(clock.now())}`, metricnames: "IncomingMessages" };
  const ask = (options = {}) => monitor.metrics.list(namespaceId(), { ...usual, ...options });
  const totals = async (options) =>
    (await ask({ interval: "PT5M", ...options })).value[0].timeseries.map(({ metadatavalues, data }) => [
      metadatavalues[0]?.value,
      data[0].total,
    ]);
  return { ...arm, startMs, ask, totals };
}

describe("autoscale settings", () => {
  test("read back as written, and can be disabled and deleted", async () => {
    const settings = (await useArm()).monitor.autoscaleSettings;
    const setting = backlogSetting("busway", { tags: { team: "a" } });
    expect(await settings.createOrUpdate("busway", "scaler", setting)).toMatchObject({
      ...setting,
      id: SETTING_ID,
    });

    const disabled = await settings.update("busway", "scaler", { enabled: false });
    expect(disabled).toMatchObject({ ...setting, enabled: false });
    expect(namesOf(await all(settings.listBySubscription()))).toEqual(["scaler"]);
    await settings.delete("busway", "scaler");
    expect(await all(settings.listByResourceGroup("busway"))).toEqual([]);
  });

  test("a second one for a namespace, and one for no namespace, are refused", async () => {
    const settings = (await useArm()).monitor.autoscaleSettings;
    await settings.createOrUpdate("busway", "scaler", backlogSetting("busway"));
    const second = settings.createOrUpdate("busway", "second", backlogSetting("busway"));
    await expect(second).rejects.toMatchObject({ statusCode: 409, code: "SettingAlreadyExists" });
    const stray = settings.createOrUpdate("busway", "stray", backlogSetting("absent"));
    await expect(stray).rejects.toMatchObject({ statusCode: 404, code: "TargetResourceNotFound" });
  });

  test("a scale action shows in the activity log and in the setting's metrics", async () => {
    const { monitor } = await useScaledShop();
    const events = await all(monitor.activityLogs.list(`resourceUri eq '${namespaceId("shop")}'`));
    const actions = events.filter(({ eventName }) => eventName.value === "AutoscaleAction");
    expect(actions).toMatchObject([
      {
        category: { value: "Autoscale" },
        operationName: { value: "Microsoft.Insights/AutoscaleSettings/Scaleup/Action" },
        resourceId: SETTING_ID,
        properties: { OldInstancesCount: "1", NewInstancesCount: "2", ResourceName: namespaceId("shop") },
      },
    ]);

    const { value } = await monitor.metrics.list(SETTING_ID, {
      metricnames: "ScaleActionsInitiated",
    });
    expect(value[0].timeseries[0].data.filter(({ total }) => total)).toMatchObject([{ total: 1 }]);
  });
});

describe("metrics", () => {
  test("come a minute at a time, with the aggregations asked for", async () => {
    const { ask, startMs } = await useTraffic();
    const points = [1, 7, 3].map((total, minute) => ({
      timeStamp: new Date(startMs + minute * MINUTE_MS),
      total,
    }));
    expect((await ask()).value[0].timeseries[0].data).toEqual(points);

    const { value } = await ask({
      metricnames: "incomingmessages,Size",
      interval: "PT5M",
      aggregation: "maximum,Count",
    });
    expect(value.map(({ name, unit }) => `${name.value} ${unit}`)).toEqual([
      "IncomingMessages Count",
      "Size Bytes",
    ]);
    expect(value[0].timeseries[0].data).toEqual([{ timeStamp: new Date(startMs), maximum: 7, count: 3 }]);
  });

  test("are split, filtered and ranked by entity", async () => {
    const { totals } = await useTraffic();
    const [few, many, some] = Object.entries({ few: 1, many: 7, some: 3 });
    expect(await totals({ filter: "EntityName eq '*'" })).toEqual([many, some, few]);
    expect(await totals({ filter: "entityname eq 'FEW' or EntityName eq 'some'" })).toEqual([some, few]);
    expect(await totals({ filter: "EntityName ne 'some'" })).toEqual([many, few]);
    expect(await totals({ filter: "EntityName eq '*'", top: 2, orderby: "total asc" })).toEqual([few, some]);
  });

  test("take a timespan in each of its forms, one interval for all of it, and a roll-up", async () => {
    const { rest, startMs } = await useTraffic();
    const inBerlin = iso(startMs + 60 * MINUTE_MS).replace("Z", "+01:00");
    const filter = "$filter=EntityName ne 'few'&rollupby=EntityName";
    for (const timespan of [
      "PT1H",
      `${iso(startMs)}/PT3M`,
      `PT3M/${iso(startMs + 3 * MINUTE_MS)}`,
      `${inBerlin}/PT3M`,
      encodeURIComponent(encodeURIComponent(`${inBerlin}/PT3M`)),
    ]) {
      const query = `metricnames=IncomingMessages&interval=FULL&timespan=${timespan}&${filter}`;
      const { body } = await rest("GET", `${namespaceId()}/providers/microsoft.insights/metrics?${query}`);
      expect(body.value[0].timeseries).toMatchObject([{ metadatavalues: [], data: [{ total: 10 }] }]);
    }
  });

  test("refuse a question that they cannot answer as asked", async () => {
    const { rest } = await useArm();
    const causes = {
      "metricnames=Incoming": /no metric 'Incoming'/,
      "metricnames=ObservedCapacity": /no metric/,
      "interval=PT2M": /PT1M, PT5M/,
      "aggregation=median": /Average/,
      "timespan=PT1H/PT2H": /START\/END/,
      "timespan=2030-01-02/2030-01-01": /ends before/,
      "timespan=P3000D": /points/,
      "timespan=P100D&metricnames=Size,Messages": /points/,
      "metricnames=Size&$filter=Colour eq 'red'": /no dimension/,
      "$filter=EntityName sw 'a'": /eq or ne/,
      "$filter=EntityName eq 'a' or Replica eq 'b'": /same name/,
      "$filter=EntityName eq 'a' and": /cannot be read/,
    };
    for (const [query, cause] of Object.entries(causes)) {
      const { status, body } = await rest(
        "GET",
        `${namespaceId()}/providers/Microsoft.Insights/metrics?${query}`,
      );
      expect([query, status, body.error?.message]).toEqual([query, 400, expect.stringMatching(cause)]);
    }
  });

  test("have definitions and namespaces", async () => {
    const { monitor } = await useArm();
    const definitions = await all(monitor.metricDefinitions.list(namespaceId()));
    expect(definitions.find(({ name }) => name.value === "ActiveMessages")).toMatchObject({
      primaryAggregationType: "Average",
      dimensions: [{ value: "EntityName" }],
    });
    const namespaces = await all(monitor.metricNamespaces.list(namespaceId()));
    expect(namesOf(namespaces)).toEqual(["Microsoft.ServiceBus-namespaces", "Busway"]);
  });
});

describe("the activity log", () => {
  test("lists changes and refusals, newest first, within the times asked for", async () => {
    const { serviceBus, monitor, clock, rest } = await useArm();
    await rest("PUT", groupId("early"), { location: "local" });
    await clock.advance(MINUTE_MS);
    const since = `eventTimestamp ge '${iso(clock.now())}'`;
    await serviceBus.queues.createOrUpdate("busway", "busway", "orders", {});
    await serviceBus.queues.get("busway", "busway", "orders");
    await rest("DELETE", namespaceId());
    await serviceBus.namespaces.listKeys("busway", "busway", "RootManageSharedAccessKey");

    const list = async (filter) =>
      (await all(monitor.activityLogs.list(filter))).map(
        (event) => `${event.operationName.value} ${event.status.value}`,
      );
    expect(await list(since)).toEqual([
      "Microsoft.ServiceBus/namespaces/authorizationRules/listKeys/action Succeeded",
      "Microsoft.ServiceBus/namespaces/delete Failed",
      "Microsoft.ServiceBus/namespaces/queues/write Succeeded",
    ]);
    const groupWrite = ["Microsoft.Resources/subscriptions/resourceGroups/write Succeeded"];
    expect(await list(`eventTimestamp le '${iso(clock.now() - 1)}'`)).toEqual(groupWrite);
    expect(await list("resourceGroupName eq 'EARLY' and eventChannels eq 'Admin, Operation'")).toEqual(
      groupWrite,
    );
    await expect(list("colour eq 'red'")).rejects.toMatchObject({ statusCode: 400, code: "InvalidFilter" });
  });

  test("tells when autoscale lacks a metric, has it again, and holds back a scale-in", async () => {
    const { serviceBus, monitor, client, clock } = await useArm({ queues: [{ name: "orders" }] });
    await serviceBus.namespaces.update("busway", "busway", premium(2));
    const setting = backlogSetting("busway");
    const { rules } = setting.profiles[0];
    const [{ metricTrigger, scaleAction }] = rules;
    // Four messages are few enough to scale in, and would be too many for half the units.
    rules.push({
      metricTrigger: { ...metricTrigger, operator: "LessThan" },
      scaleAction: { ...scaleAction, direction: "Decrease" },
    });
    await client.createSender("orders").sendMessages(bodies(4));
    await monitor.autoscaleSettings.createOrUpdate("busway", "scaler", setting);
    for (let minute = 0; minute < 4; minute++) await clock.advance(MINUTE_MS);

    const names = async () =>
      (await all(monitor.activityLogs.list("categories eq 'Autoscale'"))).map(
        ({ eventName }) => eventName.value,
      );
    await expect.poll(names).toEqual(["Flapping", "MetricRecovery", "MetricFailure"]);
  });

  test("tells of a restriction that is not enforced", async () => {
    const { serviceBus, monitor } = await useArm();
    await serviceBus.namespaces.update("busway", "busway", { disableLocalAuth: true });
    const events = await all(monitor.activityLogs.list("levels eq 'Warning'", { select: "description" }));
    expect(events).toEqual([{ description: expect.stringContaining("keys still work") }]);
  });
});
