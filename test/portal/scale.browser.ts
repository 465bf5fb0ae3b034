import { expect, test } from "vitest";
import { useMailServer, useWebhook } from "../autoscale/receivers.ts";
import { inIf, outIf, profile, weekly } from "../autoscale/support.ts";
import { hostApi } from "../host/support.ts";
import { expectAccessible, PHONE } from "./support/portal.ts";
import { useScalePage } from "./support/scale-page.ts";

test("the 75%/25% setting with a weekend condition is built in the page, and scales", async () => {
  const { rig, page, open, choose, button, link, field, submit, see, save, stored, dayOf, rowsOf } =
    await useScalePage();
  async function holdCpu(percent, minutes) {
    for (let minute = 0; minute < minutes; minute++) {
      rig.host.defaultNamespace.metrics.set("NamespaceCpuUsage", percent);
      await rig.pass(1);
    }
  }
  await holdCpu(40, 20);
  await open();
  await choose("Custom autoscale");
  await field("Condition name").fill("Usual");
  await field("Maximum").selectOption("8");

  await button("Add a rule").click();
  await field("Threshold (%)").fill("75");
  await field("Duration (minutes)").fill("0");
  await submit("Add");
  await expect.poll(() => field("Duration (minutes)").getAttribute("aria-invalid")).toBe("true");
  await see("This must be from 1 minute to 720 minutes.");
  await see("Scale out > 75%");
  await expectAccessible(page, "scale-rule");
  await field("Duration (minutes)").fill("5");
  await submit("Add");
  await button("Add a rule").click();
  await field("Threshold (%)").fill("25");
  await field("Duration (minutes)").fill("10");
  await field("Cool down (minutes)").fill("10");
  await submit("Add");

  await button("Add a scale condition").click();
  await field("Condition name").fill("Weekend");
  await field("Messaging units").selectOption("4");
  for (const day of ["Saturday", "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]) {
    await page.getByRole("checkbox", { name: day }).click();
  }
  await expect
    .poll(dayOf("Saturday"))
    .toEqual([
      "00:00–06:00 1–8 units · Usual",
      "06:00–18:00 4 units · Weekend",
      "18:00–24:00 1–8 units · Usual",
    ]);
  await expect.poll(dayOf("Friday")).toEqual(["00:00–24:00 1–8 units · Usual"]);
  await see(/memory/);
  await expectAccessible(page, "scale-configure");
  await save();
  expect((await stored()).properties.profiles).toMatchObject([
    weekly("Weekend", "Saturday Sunday", "06:00", "UTC", [4, 4]),
    {
      name: '{"name":"Usual","for":"Weekend"}',
      rules: [{ metricTrigger: { threshold: 75 } }, { metricTrigger: { threshold: 25 } }],
      recurrence: weekly("", "Saturday Sunday", "18:00").recurrence,
    },
  ]);

  await holdCpu(90, 6);
  await holdCpu(10, 20);
  await rig.pass(7 * 60);
  await link("Run history").click();
  await choose("1 day");
  await see("Held back: cooldown");
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page, "scale-history");
  await choose("Actions");
  await expect
    .poll(async () => (await rowsOf("Runs")()).map(([, outcome, reason]) => [outcome, reason]))
    .toEqual([
      ["Scaled out 1 → 4", expect.stringContaining("Weekend")],
      ["Scaled in 2 → 1", expect.stringContaining("below 25")],
      ["Scaled out 1 → 2", expect.stringContaining("above 75")],
    ]);
  await page.getByText("4 units", { exact: true }).first().waitFor();
});

test("a template's setting is edited on a phone without loss, and its JSON deploys", async () => {
  const { rig, page, open, button, link, field, submit, see, save, stored } = await useScalePage(
    {},
    { viewport: { ...PHONE, height: 2000 } },
  );
  const dimensions = [{ DimensionName: "EntityName", Operator: "Equals", Values: ["orders"] }];
  const rules = [
    outIf("ActiveMessages/each > 500", "+50%", { dimensions, timeWindow: "PT1H" }),
    inIf("NamespaceCpuUsage < 20"),
  ];
  const sale = profile([], [8, 8], {
    name: "[<b>sale</b>]",
    fixedDate: { start: "2030-01-05T10:00:00+02:00", end: "2030-01-06" },
  });
  await rig.put([profile(rules), sale], { tags: { team: "orders" } });
  const expected = await stored();
  await open();

  await field("Start date").fill("2030-02-01T00:00");
  await button("Save").click();
  await see("Not saved. [<b>sale</b>]:");
  await button("Discard").click();
  expect(await field("Start date").inputValue()).toBe("2030-01-05T08:00");

  await button("Edit rule 1").click();
  await field("Threshold").fill("900");
  await submit("Update");
  await see("Active messages of orders, per unit > 900");
  await expectAccessible(page, "scale-phone");
  await save();
  expected.properties.profiles[0].rules[0].metricTrigger.threshold = 900;
  expect(await stored()).toEqual(expected);

  await link("JSON").click();
  const pasted = JSON.parse(await page.locator("pre").textContent());
  await rig.ask("DELETE", "/autoscale");
  const api = hostApi({ port: rig.host.port, adminToken: rig.host.adminToken.current });
  await api("POST", "/deployments", { template: { content: { resources: [pasted] } } });
  expect((await stored()).properties).toEqual(expected.properties);
});

test("notifications are saved and tested, and manual scale keeps the setting", async () => {
  const [webhook, { smtpUrl, mails }] = await Promise.all([useWebhook(), useMailServer()]);
  const { rig, page, open, choose, button, link, field, see, save, submit } = await useScalePage({
    smtpUrl,
    adminEmails: ["admin@example.com"],
  });
  await rig.put([profile([], [2, 2])]);
  await open("/notify");

  await field("Email administrators").check();
  await button("Add address").click();
  await field("Address 1").fill("ops@example.com; dev@example.com");
  await expect.poll(() => field("Address 1").getAttribute("aria-invalid")).toBe("true");
  await see("This must be one address an entry");
  await field("Address 1").fill("ops@example.com");
  await button("Add webhook").click();
  await field("Webhook 1").fill("not a url");
  await expect.poll(() => field("Webhook 1").getAttribute("aria-invalid")).toBe("true");
  await field("Webhook 1").fill(webhook.serviceUri);
  await save();
  await button("Send a test").click();
  await see(`Delivered to ${webhook.origin}`);
  await expectAccessible(page, "scale-notify");
  expect(mails.flatMap(({ to }) => to).sort()).toEqual(["admin@example.com", "ops@example.com"]);

  await page.goto(webhook.requests[0].body.context.portalLink);
  await choose("Manual scale");
  await field("Messaging units").selectOption("8");
  await save();
  expect(await rig.ask("GET", "")).toMatchObject({ units: 8, autoscale: "disabled" });

  await button("Delete setting").click();
  await submit("Delete");
  await button("Delete setting").waitFor({ state: "detached" });
  await link("Run history").click();
  await see("No metric is charted, because there is no setting.");
});

test("a refused name is marked, the default follows its limits, and the save bar hides no focused field", async () => {
  const { page, open, choose, button, field, save, stored } = await useScalePage(
    {},
    { viewport: { width: 1280, height: 600 } },
  );
  await open();
  await choose("Custom autoscale");
  const name = field("Autoscale setting name");
  await name.fill("a/b");
  await expect.poll(() => name.getAttribute("aria-invalid")).toBe("true");
  expect(await page.getByText("cannot name an autoscale setting").count()).toBe(1);
  await name.fill("orders");

  await field("Minimum").evaluate((select) => scrollBy(0, select.getBoundingClientRect().top - 550));
  await field("Minimum").focus();
  const [focused, bar] = await Promise.all([field("Minimum").boundingBox(), button("Save").boundingBox()]);
  expect(focused.y + focused.height).toBeLessThan(bar.y);

  await field("Minimum").selectOption("8");
  expect(await field("Default").inputValue()).toBe("8");
  await field("Minimum").selectOption("2");
  await field("Maximum").selectOption("4");
  await save();
  expect(await stored()).toMatchObject({
    name: "orders",
    properties: { profiles: [{ capacity: { minimum: "2", maximum: "4", default: "4" } }] },
  });
});
