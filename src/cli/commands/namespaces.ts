import type { Command } from "commander";
import type { NamespaceView } from "../../api/host/namespace-view.ts";
import { type Columns, details, table } from "../layout.ts";
import { secret } from "../output.ts";
import { given, parameterOption, parametersFileOption, readPairs } from "./flags.ts";
import { call, namespacePath, report, reportDeletion } from "./support.ts";

const SETTINGS = ["tier", "units", "port", "connectionQuota", "connectionPack", "quotaPreset"];

const COLUMNS: Columns<NamespaceView> = {
  NAME: ({ name }) => name,
  DEFAULT: ({ isDefault }) => (isDefault ? "yes" : "no"),
  KIND: ({ kind }) => kind,
  TIER: ({ tier }) => tier,
  UNITS: ({ units }) => units,
  URL: ({ url }) => url,
};

export function addNamespaceCommands(program: Command): void {
  const group = program.command("namespace").description("create, update, show, list and delete namespaces");

  withSettings(group.command("create [name]"))
    .description("create a namespace, with a port and keys of its own; the name is random if left out")
    .option("--kind <kind>", "ServiceBus, or Relay for hybrid connections")
    .option("--config <file>", "make it a copy of a namespace in this Config.json or template")
    .option("--from <name>", "which of the file's namespaces, if not the first")
    .addOption(parametersFileOption())
    .addOption(parameterOption())
    .action(async (name, _options, command) => {
      const body = { name, ...given(command, [...SETTINGS, "kind", "from"]), ...(await sourcesOf(command)) };
      return report(command, call<NamespaceView>("POST", "/namespaces", body), describe);
    });

  withSettings(group.command("update [name]"))
    .description("change what the flags name")
    .action((name, _options, command) => {
      const body = given(command, SETTINGS);
      return report(command, call<NamespaceView>("PATCH", namespacePath(name), body), describe);
    });

  group
    .command("show [name]")
    .description("show a namespace and its connection string")
    .action((name, _options, command) =>
      report(command, call<NamespaceView>("GET", namespacePath(name)), describe),
    );

  group
    .command("list")
    .description("list the namespaces")
    .action((_options, command) =>
      report(
        command,
        (client) => client.list<NamespaceView>("/namespaces"),
        (rows) => table(rows, COLUMNS),
      ),
    );

  group
    .command("delete <name>")
    .description("delete a namespace and every message in it")
    .action((name, _options, command) => reportDeletion(command, namespacePath(name)));
}

async function sourcesOf(command: Command): Promise<object> {
  const { config, parameters, param } = command.opts();
  const params = param && readPairs("--param", param);
  if (config === undefined) return { parameters, params };
  const files = await (await import("../../templates/files.ts")).readTemplateFiles(config, parameters);
  return { config: files.template, parameters: files.parameters, params };
}

function withSettings(command: Command): Command {
  return command
    .option("--tier <tier>", "Basic, Standard or Premium")
    .option("--units <number>", "Premium's messaging units: 1, 2, 4, 8 or 16")
    .option("--connection-quota <number>", "the most connections, whatever the preset; default undoes it")
    .option("--connection-pack <size>", "none, 5, 25, 100, 500 or a custom size")
    .option("--quota-preset <preset>", "original, flat or current; default follows the server's")
    .option("--port <port>", "its own port; 0 picks a free one");
}

function describe(namespace: NamespaceView): string {
  return details({ ...namespace, connectionString: secret(namespace.connectionString) });
}
