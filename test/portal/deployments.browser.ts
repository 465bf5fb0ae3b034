import { expect, test } from "vitest";
import { expectAccessible, usePortal } from "./support/portal.ts";

const TEMPLATE = {
  parameters: {
    queue: { type: "string", metadata: { description: "The <b>queue's</b> name." } },
    attempts: { type: "int", defaultValue: 5, maxValue: 20 },
    lock: { type: "string", defaultValue: "PT1M", allowedValues: ["PT1M", "PT2M"] },
    password: { type: "secureString", defaultValue: "s3cret" },
  },
  resources: [
    {
      type: "Microsoft.ServiceBus/namespaces/queues",
      apiVersion: "2021-11-01",
      name: "[concat('busway/', parameters('queue'))]",
      properties: { maxDeliveryCount: "[parameters('attempts')]", lockDuration: "[parameters('lock')]" },
    },
    { type: "Microsoft.Storage/storageAccounts", apiVersion: "2023-01-01", name: "files" },
  ],
  outputs: { queue: { type: "string", value: "[parameters('queue')]" } },
};

const file = (name, text, encoding = "utf8") => ({
  name,
  mimeType: "application/json",
  buffer: Buffer.from(text, encoding),
});

test("a template is uploaded, filled in, previewed, deployed and exported", async () => {
  const { page, open, button, link, field, see, submit, rowsOf } = await usePortal(
    {},
    { viewport: { width: 1280, height: 1100 } },
  );
  const changes = async () =>
    (await rowsOf("Changes")()).map(([change, resource]) => `${change} ${resource}`);
  await open("/deployments");
  await field("Template").setInputFiles(file("broken.json", '{\n "resources": ['));
  await see("broken.json:2");

  await field("Template").setInputFiles(file("main.json", `// Orders\n${JSON.stringify(TEMPLATE)}`));
  await see("The <b>queue's</b> name.");
  expect(await page.content()).not.toContain("s3cret");
  await field("Parameters file").setInputFiles(
    file("p.json", '\ufeff{"queue": {"value": "orders"}}', "utf16le"),
  );
  await page.getByPlaceholder("From the file: orders").waitFor();
  await field("attempts").fill("21");
  await button("Preview changes").click();
  await expect.poll(() => field("attempts").getAttribute("aria-invalid")).toBe("true");
  await field("attempts").fill("7");
  await button("Preview changes").click();
  await expect.poll(changes).toEqual(["Create busway/orders"]);
  await button("Deploy").click();
  await submit("Deploy");
  await see("1 created");
  await see("Outputs");

  await field("lock").selectOption("PT2M");
  expect(await button("Deploy").count()).toBe(0);
  await button("Preview changes").click();
  await expect.poll(changes).toEqual(["Modify busway/ordersproperties.lockDuration: PT1M → PT2M"]);
  await see("files (Microsoft.Storage/storageAccounts)");
  await expectAccessible(page, "deployments");

  await link("History").click();
  await expect
    .poll(rowsOf("Latest deployments"))
    .toEqual([["main", "busway", expect.any(String), "Succeeded", "1 created"]]);

  await link("Export").click();
  await page.locator("pre").waitFor();
  await expectAccessible(page, "deployments-export");
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
  const chunks = await (await download.createReadStream()).toArray();
  const { resources } = JSON.parse(Buffer.concat(chunks).toString());
  expect(resources.find(({ type }) => type.endsWith("/queues")).properties).toMatchObject({
    maxDeliveryCount: 7,
  });
  expect(JSON.stringify(resources)).not.toContain("PT2M");
});
