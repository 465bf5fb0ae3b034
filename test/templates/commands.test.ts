import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useBusway } from "../support/busway.ts";
import { commandFor } from "../support/command.ts";
import { changed, NAMESPACES, namespace, queue, template, useFiles } from "./support.ts";

const key = `[listKeys(resourceId('${NAMESPACES}/authorizationRules', 'shop', 'RootManageSharedAccessKey'), '2024-01-01').primaryKey]`;
const SHOP = template([namespace("shop"), queue("shop/orders", { lockDuration: "[parameters('lock')]" })], {
  parameters: { lock: { type: "string" } },
  outputs: { key: { type: "string", value: key }, bell: { type: "string", value: "\u0007" } },
});

test("deploy, what-if and export", async () => {
  const { folder, write } = useFiles();
  const { run, json } = commandFor((await useBusway()).bus);
  const deploy = [
    "deploy",
    write("main.json", SHOP),
    "--parameters",
    write("dev.json", { parameters: { lock: { value: "PT30S" } } }),
  ];

  expect((await run(deploy)).stdout.split("\n")).toEqual([
    "+ namespace shop",
    "+ queue shop/orders",
    "Outputs:",
    "  key: (shown only in a terminal, or with --json)",
    "  bell: \\u0007",
    "Deployed: 2 created.",
    "",
  ]);

  const out = join(folder, "shop.json");
  const [preview] = await Promise.all([
    run([...deploy, "--param", "lock=PT2M", "--what-if"]),
    run(["export", "shop", "--out", out]),
  ]);
  expect(preview.stdout).toBe(
    "~ queue shop/orders\n    lockDuration: PT30S -> PT2M\nWhat if: 1 to change, 1 unchanged. Nothing was changed.\n",
  );
  expect(readFileSync(out, "utf8")).toContain('"lockDuration": "PT30S"');
  expect(changed(await json(["deploy", out]))).toEqual([]);
});

test.skipIf(process.platform === "win32")("a Bicep file goes through the bicep on the PATH", async () => {
  const { folder, write } = useFiles();
  const { run, env } = commandFor((await useBusway()).bus);
  const deploy = () =>
    run(["deploy", write("main.bicep", ""), "--param", "lock=long"], { env: { ...env, PATH: folder } });
  expect(await deploy()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("'bicep' command is not on the PATH"),
  });

  write("bicep", `#!${process.execPath}\nconsole.log(${JSON.stringify(JSON.stringify(SHOP))});`, {
    mode: 0o755,
  });
  // The compiled text's lines are not the user's, so the path alone is given.
  expect((await deploy()).stderr).toMatch(/main\.bicep: resources\[1\]\.properties\.lockDuration: /);
});

test.skipIf(process.platform === "win32")("a .bicepparam file brings its template", async () => {
  const { folder, write } = useFiles();
  const { run, env } = commandFor((await useBusway()).bus);
  const compiled = {
    templateJson: JSON.stringify(SHOP),
    parametersJson: JSON.stringify({ parameters: { lock: { value: "PT30S" } } }),
  };
  write("bicep", `#!${process.execPath}\nconsole.log(${JSON.stringify(JSON.stringify(compiled))});`, {
    mode: 0o755,
  });
  const { stdout } = await run(["deploy", write("dev.bicepparam", "")], { env: { ...env, PATH: folder } });
  expect(stdout).toContain("+ queue shop/orders");
});
