import { writeFile } from "node:fs/promises";
import { type Command, Option } from "commander";
import { templateErrors } from "../../errors/templates.ts";
import type { Deployment } from "../../templates/deployment/deploy.ts";
import type { Document } from "../../templates/deployment/source.ts";
import type { ExportedTemplate } from "../../templates/export/export.ts";
import type { Client } from "../client.ts";
import { describeDeployment } from "../deployment-text.ts";
import { sentence } from "../layout.ts";
import { print } from "../output.ts";
import { printable } from "../terminal-text.ts";
import { given, parameterOption, parametersFileOption, readPairs } from "./flags.ts";
import { connect, namespacePath, printResult, report, withQuery } from "./support.ts";

export function addTemplateCommands(program: Command): void {
  program
    .command("deploy <file>")
    .description("create and update what an ARM template, a Bicep file or an autoscale setting declares")
    .addOption(parametersFileOption())
    .addOption(parameterOption())
    .option("--what-if", "show the changes, and make none")
    .option("-g, --resource-group <name>", "a resource group other than busway")
    .option("--location <name>", "what resourceGroup().location gives, if not local")
    .option("--name <name>", "the deployment's name, if not the file's")
    .action((file, _options, command) => deploy(file, command));

  program
    .command("export [namespace]")
    .description("write a template that deploys back to the same state; by default, of the resource group")
    .addOption(new Option("-n, --namespace <name>").hideHelp())
    .option("-g, --resource-group <name>", "a resource group other than busway")
    .option("--out <file>", "write to this file, not to standard output")
    .action((namespace, options, command) => exportTemplate(namespace ?? options.namespace, command));
}

/** Told from the text, so that a template is parsed only by the server. */
function isBareSetting({ content }: Document): boolean {
  return /"profiles"\s*:/i.test(String(content)) && !/"resources"\s*:/i.test(String(content));
}

async function deploy(file: string, command: Command): Promise<void> {
  const { parameters, param, whatIf } = command.opts();
  const { readTemplateFiles } = await import("../../templates/files.ts");
  const body = {
    ...(await readTemplateFiles(file, parameters)),
    values: readPairs("--param", param),
    ...given(command, ["resourceGroup", "location", "name"]),
  };
  const path = whatIf ? "/deployments/what-if" : "/deployments";
  async function send(client: Client) {
    if (!isBareSetting(body.template)) return client.call<Deployment>("POST", path, body);
    const { settingDeployment } = await import("../autoscale/set.ts");
    const { template, resourceGroup } = await settingDeployment(client, file);
    return client.call<Deployment>("POST", path, { resourceGroup, ...body, template });
  }
  await report(command, send, describeDeployment);
}

async function exportTemplate(namespace: string | undefined, command: Command): Promise<void> {
  const { out, resourceGroup } = command.opts();
  const path =
    namespace === undefined
      ? withQuery("/template", { resourceGroup })
      : `${namespacePath(namespace)}/template`;
  const { template, warnings } = await (await connect()).call<ExportedTemplate>("GET", path);
  for (const warning of warnings) process.stderr.write(sentence(`busway: ${warning}`));

  const text = `${JSON.stringify(template, undefined, 2).split("\n").map(printable).join("\n")}\n`;
  if (out === undefined) return print(text);
  // A webhook's address may hold a secret.
  await writeFile(out, text, { mode: 0o600 }).catch((error) => {
    throw templateErrors.cannotWrite(out, String(error.code));
  });
  await printResult(command, { file: out, warnings }, () => sentence(`Wrote ${out}.`));
}
