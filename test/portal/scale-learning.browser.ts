import { expect, test } from "vitest";
import { inIf, outIf, profile } from "../autoscale/support.ts";
import { expectAccessible } from "./support/portal.ts";
import { useScalePage } from "./support/scale-page.ts";

const RULES = [outIf("NamespaceCpuUsage > 75"), inIf("NamespaceCpuUsage < 25")];

/** Four units, busy by day and quiet by night. */
async function recordDays(rig, days) {
  await rig.ask("PATCH", "", { units: 4 });
  await rig.pass(1);
  for (let step = 0; step < days * 48; step++) {
    const daylight = Math.max(-Math.cos((step / 48) * 2 * Math.PI), 0);
    rig.host.defaultNamespace.metrics.set("NamespaceCpuUsage", 8 + 80 * daylight);
    await rig.pass(30);
  }
}

test("a setting is tuned on the namespace's history, reviewed and saved", async () => {
  const { rig, page, open, choose, button, field, see, save, stored, rowsOf } = await useScalePage();
  await recordDays(rig, 2);
  await rig.put([profile(RULES, [1, 8])]);
  const before = await stored();
  await open("/tune");
  await choose("A budget");
  await button("Tune").click();
  await expect.poll(() => field("Budget a month").getAttribute("aria-invalid")).toBe("true");
  await choose("A balance");
  await button("Tune").click();
  await expect.poll(rowsOf("Present and tuned"), { timeout: 40_000 }).toHaveLength(2);
  await expectAccessible(page, "scale-tune");

  await button("Review the tuned setting").click();
  await see(/Memory usage >/);
  expect(await stored()).toEqual(before);
  await save();
  expect(JSON.stringify(await stored())).toContain("NamespaceMemoryUsage");
});

test("the forecast is charted once there is history, and predictive and adaptive scaling are switched on", async () => {
  const { rig, page, open, choose, link, field, see, save, stored } = await useScalePage();
  await open("/forecast");
  await see("There is no forecast yet.");
  await recordDays(rig, 8);
  await rig.put([profile(RULES, [1, 8])]);
  await page.reload();
  await see(/Forecast \d/);
  await choose(/^Enabled/);
  await field("Scale out ahead by").selectOption("15");
  await expectAccessible(page, "scale-forecast");
  await save();
  const predictiveAutoscalePolicy = { scaleMode: "Enabled", scaleLookAheadTime: "PT15M" };
  expect((await stored()).properties).toMatchObject({ predictiveAutoscalePolicy });

  await link("Configure").click();
  await choose("Adaptive");
  await save();
  await expectAccessible(page, "scale-adaptive");
  expect(await stored()).toMatchObject({
    tags: { "busway.scaling": "adaptive" },
    properties: { profiles: [{ rules: RULES }] },
  });
  await link("Run history").click();
  await see("CPU and memory");
  await see("adaptive mode saw");
});

test("adaptive scaling from no setting saves the command line's rules in each condition that adapts", async () => {
  const { rig, open, choose, button, field, save, stored } = await useScalePage();
  await open();
  await choose("Adaptive");
  await field("Maximum").selectOption("8");
  await button("Add a scale condition").click();
  await choose("Adapt to the load");
  await save();
  const { profiles } = (await stored()).properties;

  await rig.ask("PUT", "/autoscale/advised", { maximum: 8, adaptive: true });
  const [{ rules }] = (await stored()).properties.profiles;
  expect(rules).toHaveLength(4);
  expect(profiles.map((each) => each.rules)).toEqual([rules, rules]);
});
