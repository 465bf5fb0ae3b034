import { expect, test } from "vitest";
import { readSettingResource } from "../../src/autoscale/setting/read-setting.ts";
import { startBusway } from "../../src/index.ts";
import { useMailServer, useWebhook } from "./receivers.ts";
import { useRig } from "./rig.ts";
import { profile, URI } from "./support.ts";

const soon = (read) => expect.poll(read, { interval: 5, timeout: 5000 });
const logged = (rig, text) => rig.logged.filter((line) => line.includes(text)).length;

/** Scales to the units at once. */
function pin(rig, units, notification) {
  const more = {
    name: "sizes",
    targetResourceUri: URI,
    targetResourceLocation: "westus",
    notifications: [notification],
  };
  return rig.put([profile([], [units, units])], more);
}

const hooks = (...webhooks) => ({ webhooks: webhooks.map(({ serviceUri }) => ({ serviceUri })) });

test("a webhook gets Azure's payload", async () => {
  const [rig, hook] = [await useRig(), await useWebhook()];
  const notification = { webhooks: [{ serviceUri: hook.serviceUri, properties: { team: "orders" } }] };
  await pin(rig, 4, notification);
  await pin(rig, 2, notification);
  await soon(hook.units).toEqual([4, 2]);

  expect(hook.requests[0]).toMatchObject({
    method: "POST",
    url: "/hooks/s3cret?token=s3cret",
    body: { operation: "Scale Out" },
  });
  expect(hook.requests[1].body).toEqual({
    version: "1.0",
    status: "Activated",
    operation: "Scale In",
    context: {
      timestamp: expect.stringMatching(/T\d\d:00:00\.0{7}Z$/),
      id: "/subscriptions/s1/resourceGroups/busway/providers/microsoft.insights/autoscalesettings/sizes",
      name: "sizes",
      details: expect.stringContaining("'busway' scaled in from 4 to 2 units"),
      subscriptionId: "s1",
      resourceGroupName: "g1",
      resourceName: "busway",
      resourceType: "microsoft.servicebus/namespaces",
      resourceId: URI,
      portalLink: `http://localhost:${rig.host.port}/_portal/namespaces/busway/scale`,
      resourceRegion: "westus",
      oldCapacity: "4",
      newCapacity: "2",
    },
    properties: { team: "orders" },
  });
});

test("a silent webhook holds up neither scaling nor another webhook, and gets its own in order", async () => {
  const [rig, slow, quick] = [await useRig(), await useWebhook(["silence", 503]), await useWebhook()];
  for (const units of [2, 4]) await pin(rig, units, hooks(slow, quick));
  expect(rig.units()).toBe(4);
  await soon(() => [slow.units(), quick.units()]).toEqual([[2], [2, 4]]);

  await rig.clock.advance(10_000);
  await soon(() =>
    logged(rig, `${slow.origin} will be tried again: it did not answer within 10 seconds`),
  ).toBe(1);
  await rig.clock.advance(10_000);
  await soon(() => logged(rig, "answered 503")).toBe(1);
  await rig.clock.advance(30_000);
  await soon(slow.units).toEqual([2, 2, 2, 4]);
  expect(logged(rig, "s3cret")).toBe(0);
});

test("what has not arrived is sent after a restart, and what has is not", async () => {
  const [rig, hook] = [await useRig(), await useWebhook([200, "silence"])];
  for (const units of [2, 4]) await pin(rig, units, hooks(hook));
  await soon(hook.units).toEqual([2, 4]);
  await rig.restart();
  await soon(hook.units).toEqual([2, 4, 4]);
});

test("a redirect or a refusal is given up at once and a failure after a day, and the history says so", async () => {
  const [rig, hook] = [await useRig(), await useWebhook([307, 404, 500, 500])];
  for (const units of [2, 4, 8]) await pin(rig, units, hooks(hook));
  await soon(() => logged(rig, "tried again")).toBe(1);
  await rig.restart(() => rig.pass(24 * 60));

  await soon(async () => (await rig.history("?outcome=undelivered")).map(({ sentence }) => sentence)).toEqual(
    ["307, and redirects are not followed", "404", "500"].map(
      (cause) => `A notification to ${hook.origin} was given up: it answered ${cause}.`,
    ),
  );
  expect(hook.requests.map(({ url }) => url)).not.toContain("/moved");
});

test("a webhook that was taken out of the setting is not tried again", async () => {
  const [rig, hook] = [await useRig(), await useWebhook([500])];
  await pin(rig, 2, hooks(hook));
  await soon(() => logged(rig, "tried again")).toBe(1);
  await pin(rig, 2, hooks());
  await rig.pass(1);
  await pin(rig, 4, hooks(hook));
  await soon(hook.units).toEqual([2, 4]);
});

test("mail goes to the lists that the flags name, and only those who were put off get it again", async () => {
  const { smtpUrl, mails } = await useMailServer({ "busy@example.test": [451], "gone@example.test": [550] });
  const lists = { adminEmails: ["admin@example.test"], coAdminEmails: ["co@example.test"] };
  const rig = await useRig({ smtpUrl, mailFrom: "bus@example.test", ...lists });
  const customEmails = ["admin@example.test", "busy@example.test", "gone@example.test"];
  await pin(rig, 2, { email: { sendToSubscriptionAdministrator: true, customEmails } });
  await soon(() => logged(rig, "451 for busy@example.test")).toBe(1);
  await pin(rig, 4, { email: { sendToSubscriptionCoAdministrators: true } });
  await rig.restart();

  await soon(() => mails.map(({ to }) => to)).toEqual([
    ["admin@example.test"],
    ["busy@example.test"],
    ["co@example.test"],
  ]);
  expect(mails[0].from).toBe("bus@example.test");
  expect(mails[0].content).toContain("Subject: Busway: 'busway' scaled out from 1 to 2 units");
  expect(mails[0].content).toContain("under profile 'main': its minimum is 2.");
  expect(logged(rig, "550 for gone@example.test")).toBeGreaterThan(0);
  expect(logged(rig, "s3cret")).toBe(0);
});

test("a test reports on each destination, and scales nothing", async () => {
  const [good, bad, { smtpUrl }] = [await useWebhook(), await useWebhook([401]), await useMailServer()];
  const rig = await useRig({ smtpUrl: smtpUrl.replace("s3cret", "wrong") });
  await pin(rig, 1, { ...hooks(good, bad), email: { customEmails: ["ops@example.test"] } });
  expect(await rig.ask("POST", "/autoscale/test-notifications")).toEqual([
    { destination: good.origin, delivered: true },
    { destination: bad.origin, delivered: false, cause: "it answered 401" },
    { destination: "ops@example.test", delivered: false, cause: "the mail server answered 535" },
  ]);
  expect(good.requests[0].body.context).toMatchObject({
    oldCapacity: "1",
    newCapacity: "1",
    details: expect.stringMatching(/^Test/),
  });
});

test("mail without a server is a warning when the setting is saved", async () => {
  const { warnings } = await pin(await useRig(), 1, { email: { customEmails: ["ops@example.test"] } });
  expect(warnings).toEqual([expect.stringContaining("no --smtp-url")]);
});

test.each([
  [{ smtpUrl: "http://user:s3cret@127.0.0.1" }, "The mail server's URL cannot be used"],
  [{ smtpUrl: "smtp://user:s3cret%@127.0.0.1" }, "percent-encoded"],
  [{ smtpUrl: "smtp://127.0.0.1", adminEmails: ["ops"] }, "--admin-email 'ops' is not a mail address"],
  [{ adminEmails: ["ops@example.test"] }, "needs a mail server"],
])("bad mail options stop the start (case %#)", async (options, text) => {
  const { message } = await startBusway(options).catch((error) => error);
  expect(message).toContain(text);
  expect(message).not.toContain("s3cret");
});

test("off loopback a password is not sent without TLS", async () => {
  const { smtpUrl, mails } = await useMailServer();
  // Busway takes this spelling of loopback for another machine.
  const rig = await useRig({ smtpUrl: smtpUrl.replace("127.0.0.1", "[::ffff:127.0.0.1]") });
  await pin(rig, 1, { email: { customEmails: ["ops@example.test"] } });
  expect(await rig.ask("POST", "/autoscale/test-notifications")).toMatchObject([{ delivered: false }]);
  expect(mails).toEqual([]);
});

test("no more than 100 wait for one destination", async () => {
  const [rig, hook] = [await useRig(), await useWebhook(["silence"])];
  const { autoscale } = rig.host.defaultNamespace;
  for (let change = 0; change < 102; change++) {
    const units = change % 2 === 0 ? 2 : 4;
    await autoscale.put(
      readSettingResource({ profiles: [profile([], [units, units])], notifications: [hooks(hook)] }),
    );
  }
  await soon(() => logged(rig, "too many newer ones")).toBe(2);
});
