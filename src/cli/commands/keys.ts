import type { Command } from "commander";
import type { KeyView } from "../../api/host/key-routes.ts";
import { type Columns, details, table } from "../layout.ts";
import { secret } from "../output.ts";
import { call, commandInNamespace, pathIn, report, reportDeletion, withQuery } from "./support.ts";

const COLUMNS: Columns<KeyView> = {
  NAME: ({ name }) => name,
  RIGHTS: ({ rights }) => rights,
  "PRIMARY CONNECTION STRING": ({ primaryConnectionString }) => secret(primaryConnectionString),
};

export function addKeyCommands(program: Command): void {
  const group = program
    .command("key")
    .description("list, show, create, rotate and delete shared access keys");
  const keyCommand = (usage: string, description: string) =>
    commandInNamespace(group, usage, description).option(
      "--entity <name>",
      "the keys of a queue, topic or hybrid connection",
    );

  keyCommand("list", "list the authorization rules").action((_options, command) =>
    report(command, call<KeyView[]>("GET", keysPath(command)), (rows) => table(rows, COLUMNS)),
  );

  keyCommand("show <name>", "show a rule's two connection strings").action((name, _options, command) =>
    report(command, call<KeyView>("GET", keysPath(command, name)), describe),
  );

  keyCommand("create <name>", "create a rule with two new keys")
    .requiredOption("--rights <list>", "of Send, Listen and Manage, with commas between them")
    .action((name, { rights }, command) => {
      const body = { name, rights: rights.split(",") };
      return report(command, call<KeyView>("POST", keysPath(command), body), describe);
    });

  keyCommand("rotate <name>", "replace a rule's primary key; the old one stops working at once")
    .option("--secondary", "replace the secondary key instead")
    .action((name, { secondary }, command) => {
      const [path, body] = [keysPath(command, name, "rotate"), { key: secondary ? "secondary" : "primary" }];
      return report(command, call<KeyView>("POST", path, body), describe);
    });

  keyCommand("delete <name>", "delete a rule and its keys").action((name, _options, command) =>
    reportDeletion(command, keysPath(command, name)),
  );
}

function keysPath(command: Command, ...segments: string[]): string {
  const { entity } = command.opts();
  return withQuery(pathIn(command, "keys", ...segments), { entity });
}

function describe({ name, rights, primaryConnectionString, secondaryConnectionString }: KeyView): string {
  return details({
    name,
    rights,
    primaryConnectionString: secret(primaryConnectionString),
    secondaryConnectionString: secret(secondaryConnectionString),
  });
}
