import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../auth/support.ts";
import { commandFor } from "../support/command.ts";
import { useWebhook } from "./receivers.ts";
import { useRig } from "./rig.ts";
import { outIf, profile, uriOf, weekly } from "./support.ts";

async function useCommand() {
  const rig = await useRig();
  const { run, json } = commandFor({
    url: `http://127.0.0.1:${rig.host.port}`,
    adminToken: rig.host.adminToken.current,
  });
  return {
    rig,
    deploy: (...args) => run(["deploy", ...args]),
    run: (...args) => run(["autoscale", ...args]),
    json: (...args) => json(["autoscale", ...args]),
  };
}

function fileOf(setting) {
  const file = join(temporaryFolder(), "setting.json");
  writeFileSync(file, JSON.stringify(setting, undefined, 1));
  return file;
}

test("a setting is saved from a file and explained, with its secrets and control characters kept off the screen", async () => {
  const [{ rig, run, json }, hook] = [await useCommand(), await useWebhook([200, 410])];
  const notifications = [{ webhooks: [{ serviceUri: hook.serviceUri }] }];
  const profiles = [weekly("red\u001b[31m", "Monday", "06:05", "Tokyo Standard Time", [4, 4])];
  const { stdout } = await run("set", fileOf({ profiles, notifications }));
  expect(stdout).toContain("Profile 'red\\u001b[31m': 4 units, starting Monday at 06:05 Tokyo Standard Time");
  expect(stdout).toContain("Scaled out from 1 to 4 units");
  expect(stdout).toContain(hook.origin);
  expect(stdout).not.toContain("s3cret");

  await rig.pass(3);
  const [history, explanation, tested] = await Promise.all([
    run("history", "--top", "2"),
    run("explain"),
    run("test-notifications"),
  ]);
  expect(history.stdout).toMatch(/^SINCE.*\n.* 1 +scaled .*\n.* 3 +stayed .*\n$/);
  expect(explanation.stdout).toMatch(
    /^Last scale .*its minimum is 4\.\nLatest .*no rule that scales\.\nSame since .* 3 runs\.\n$/,
  );
  expect([tested.code, tested.stdout]).toEqual([1, expect.stringContaining("failed: it answered 410")]);

  const { properties } = (await json("set", "--min", "4", "--max", "8")).resource;
  expect(properties).toMatchObject({
    notifications,
    profiles: [{ capacity: { minimum: "4", maximum: "8", default: "4" } }],
  });
  expect(properties.profiles[0].rules).toHaveLength(4);
});

test("a refusal names the line, or the namespace that is not there", async () => {
  const { run } = await useCommand();
  const [misspelt, elsewhere] = await Promise.all([
    run("set", fileOf({ Profiles: [profile([outIf("NamespaceCpu > 1")])] })),
    run("set", fileOf({ targetResourceUri: uriOf("production"), profiles: [profile([])] })),
  ]);
  expect(misspelt.stderr).toMatch(/setting\.json:13:7: .*Did you mean 'NamespaceCpuUsage'/);
  expect(elsewhere.stderr).toMatch(/'production', which is not on this server.*--namespace/);
});

test("set takes a template's setting, and leaves none of it out for want of a parameter", async () => {
  const [{ run, json }, hook] = [await useCommand(), await useWebhook([200])];
  const properties = {
    targetResourceUri: "[resourceId('Microsoft.ServiceBus/namespaces', parameters('bus'))]",
    profiles: [weekly("early", "Monday", "06:05", "UTC", [1, 1])],
    notifications: [{ webhooks: [{ serviceUri: "[parameters('hook')]" }] }],
  };
  const file = fileOf({
    parameters: { bus: { type: "string" }, hook: { type: "string" } },
    resources: [{ type: "Microsoft.Insights/autoscaleSettings", name: "[parameters('bus')]", properties }],
  });
  const [refused, saved] = await Promise.all([
    run("set", file),
    json("set", file, "--param", `hook=${hook.serviceUri}`),
  ]);
  expect(refused.stderr).toContain("--param hook=VALUE");
  expect(saved.resource.properties).toMatchObject({
    targetResourceUri: expect.stringMatching(`/namespaces/${saved.namespace}$`),
    notifications: [{ webhooks: [{ serviceUri: hook.serviceUri }] }],
  });
});

test("deploy takes a setting alone", async () => {
  const { deploy } = await useCommand();
  const fileFor = (units) => fileOf({ Profiles: [weekly("[early]", "Monday", "06:05", "UTC", [1, units])] });
  expect((await deploy(fileFor(2))).stdout).toMatch(/^\+ autoscale setting .*\nDeployed: 1 created\.\n$/);
  expect((await deploy(fileFor(4), "--what-if")).stdout).toContain("profiles[0].capacity.maximum: 2 -> 4");
});

test("whoever asks a namespace without a setting is told which has one", async () => {
  const { rig, run } = await useCommand();
  await rig.call("POST", "", { name: "shop", units: 1 });
  await rig.call("PUT", "/shop/autoscale/advised", { maximum: 2 });
  for (const { stderr } of await Promise.all([run("show"), run("explain")]))
    expect(stderr).toContain("or add --namespace with 'shop'.");
});
