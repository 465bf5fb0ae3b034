import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../auth/support.ts";
import { commandFor, runBusway } from "../support/command.ts";
import { useRig } from "./rig.ts";
import { inIf, outIf, profile, URI } from "./support.ts";

const RULES = [
  outIf("NamespaceCpuUsage > 75"),
  inIf("NamespaceCpuUsage < 25"),
  inIf("NamespaceMemoryUsage < 25"),
];
const LOAD = "time;load\n2030-01-02 12:00;15\n2030-01-02 13:00;70\n2030-01-02 13:20;5\n2030-01-02 14:40;5";

function folderWith(files) {
  const cwd = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(
      join(cwd, name),
      typeof content === "string" ? content : JSON.stringify(content, undefined, 1),
    );
  }
  return cwd;
}

function templateOf(profiles) {
  const targetResourceUri = "[resourceId('Microsoft.ServiceBus/namespaces', parameters('name'))]";
  const properties = { targetResourceUri, profiles };
  const setting = {
    type: "Microsoft.Insights/autoscaleSettings",
    apiVersion: "2022-10-01",
    name: "s",
    properties,
  };
  return { parameters: { name: { type: "string" } }, resources: [setting] };
}

test("a template and a bare setting are compared, and names stay text in the report", async () => {
  const name = "<script>alert('&')</script>";
  const cwd = folderWith({
    "main.json": templateOf([profile(RULES, [1, 2], { name })]),
    "fixed.json": { profiles: [profile([], [4, 4])] },
    "load.csv": LOAD,
  });
  const flags = [
    "--load",
    "load.csv",
    "--unit-capacity",
    "50",
    "--price",
    "2",
    "--report",
    "r.html",
    "--json",
  ];
  const { stdout } = await runBusway(["autoscale", "simulate", "main.json", "fixed.json", ...flags], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({
    unitHours: 4,
    cost: 8,
    overloadedMinutes: 9,
    initialUnits: 1,
    actions: [
      {
        time: "2030-01-02T13:09:00Z",
        from: 1,
        to: 2,
        profile: name,
        reason: expect.stringContaining("above 75"),
      },
      { time: "2030-01-02T13:29:00Z", from: 2, to: 1 },
    ],
    rulesWithoutData: [{ rule: expect.stringContaining("NamespaceMemoryUsage") }],
    compared: [{ name: "fixed.json", unitHours: 12, overloadedMinutes: 0 }],
    cheapestFixed: { units: 2, unitHours: 6 },
    perfectForesight: { unitHours: 4 },
    load: { timeZone: "UTC", minutes: 180 },
  });
  const page = readFileSync(join(cwd, "r.html"), "utf8");
  expect(page.match(/<svg/g)).toHaveLength(2);
  expect(page).toContain("&#60;script&#62;alert(&#39;&#38;&#39;)");
  expect(page).not.toMatch(/<script|src=|href=|NaN/);
});

test("a rule without data is named once, however many profiles have it", async () => {
  const fixedDate = { timeZone: "UTC", start: "2030-12-24T00:00:00", end: "2030-12-26T00:00:00" };
  const profiles = [profile(RULES), profile(RULES, [2, 4], { name: "holiday", fixedDate })];
  const cwd = folderWith({ "s.json": { profiles }, "load.csv": LOAD });
  const flags = ["--load", "load.csv", "--unit-capacity", "50"];
  const { stdout } = await runBusway(["autoscale", "simulate", "s.json", ...flags], { cwd });
  expect(stdout.match(/Left out.*/g)).toEqual([expect.stringMatching(/from 2 profiles: .*MemoryUsage/)]);
});

test("check gives each finding's line, and fails on errors, or on warnings if asked", async () => {
  const cwd = folderWith({
    "warned.json": { enabled: true, targetResourceUri: URI, profiles: [profile(RULES)] },
    "refused.json": templateOf([profile(RULES, [4, 2])]),
  });
  const check = (...args) => runBusway(["autoscale", "check", ...args], { cwd });
  const [plain, strict, refused] = await Promise.all([
    check("warned.json"),
    check("warned.json", "--fail-on", "warning"),
    check("refused.json", "--json"),
  ]);
  expect([plain.code, strict.code, refused.code]).toEqual([0, 1, 1]);
  expect(plain.stdout).toMatch(
    /^warned.json:12:4: warning no-memory-rule at profiles\[0\].rules\n.*\n {2}Fix: /,
  );
  expect(plain.stdout).toMatch(/Mon 00:00 +Sun 24:00 +1 to 16 +main/);
  expect(JSON.parse(refused.stdout).findings).toMatchObject([
    { severity: "error", code: "invalid", line: 18 },
  ]);
});

test("check reads a template's tier, and sees that it leaves out enabled", async () => {
  const main = templateOf([profile(RULES)]);
  const namespace = {
    type: "Microsoft.ServiceBus/namespaces",
    apiVersion: "2021-11-01",
    name: "[parameters('name')]",
    sku: { name: "standard" },
  };
  const cwd = folderWith({ "main.json": { ...main, resources: [...main.resources, namespace] } });
  const { code, stdout } = await runBusway(["autoscale", "check", "main.json", "--json"], { cwd });
  expect(code).toBe(1);
  expect(JSON.parse(stdout).findings.map((finding) => finding.code)).toEqual(
    expect.arrayContaining(["not-premium", "enabled-not-given"]),
  );
});

test("a running namespace's history is the load, with the metrics that the rules read", async () => {
  const rig = await useRig();
  await rig.ask("PATCH", "", { units: 4 });
  const { metrics } = rig.host.namespaces.get("busway");
  // The namespace's own meter reports that call, and then falls silent.
  await rig.pass(5);
  for (let minute = 0; minute < 20; minute++) {
    metrics.set("NamespaceCpuUsage", 40);
    metrics.add("IncomingMessages", 100, { EntityName: "orders" });
    await rig.pass(1);
  }
  const onOrders = outIf("IncomingMessages > 50", "next", { metricResourceUri: `${URI}/queues/orders` });
  const file = join(folderWith({ "s.json": { profiles: [profile([onOrders], [1, 2])] } }), "s.json");
  const { json } = commandFor({
    url: `http://127.0.0.1:${rig.host.port}`,
    adminToken: rig.host.adminToken.current,
  });
  expect(await json(["autoscale", "simulate", file, "--history", "20m"])).toMatchObject({
    load: { minutes: 20 },
    overloadedMinutes: 6,
    actions: [{ to: 2, reason: expect.stringContaining("IncomingMessages") }],
    cheapestFixed: { units: 2 },
  });
});
