/** The five commands that queues, topics, subscriptions and rules have in common. */

import type { Command } from "commander";
import type { Client } from "../client.ts";
import { type Columns, details, table } from "../layout.ts";
import { call, commandInNamespace, pathIn, report, reportDeletion } from "./support.ts";

export interface Collection<View> {
  readonly noun: string;
  /** What it lies in, outermost first. Each is an argument of every command. */
  readonly parents: readonly string[];
  readonly columns: Columns<View>;
  addOptions(command: Command, verb: "create" | "update"): void;
  /** The properties that the flags give. */
  propertiesOf(command: Command, current?: View): object;
}

export function addCollection<View extends object>(program: Command, collection: Collection<View>): void {
  const { noun, parents, columns } = collection;
  const group = program.command(noun).description(`create, update, show, list and delete ${noun}s`);

  function addCommand(verb: string, description: string, run: (target: Target) => Promise<void>): Command {
    const names = verb === "list" ? parents : [...parents, "name"];
    const usage = [verb, ...names.map((name) => `<${name}>`)].join(" ");
    const command = commandInNamespace(group, usage, description);
    return command.action(() => run(targetOf(command, collection)));
  }

  const create = addCommand("create", `create a ${noun}`, ({ command, name, collectionPath }) => {
    const body = { name, ...collection.propertiesOf(command) };
    return report(command, call<View>("POST", collectionPath, body), details);
  });
  collection.addOptions(create, "create");

  const update = addCommand("update", "change what the flags name", ({ command, path }) => {
    async function change(client: Client): Promise<View> {
      const current = await client.call<View>("GET", path);
      return client.call<View>("PATCH", path, collection.propertiesOf(command, current));
    }
    return report(command, change, details);
  });
  collection.addOptions(update, "update");

  addCommand("show", `show a ${noun}`, ({ command, path }) =>
    report(command, call<View>("GET", path), details),
  );
  addCommand("list", `list the ${noun}s`, ({ command, collectionPath }) =>
    report(
      command,
      (client) => client.list<View>(collectionPath),
      (rows) => table(rows, columns),
    ),
  );
  addCommand("delete", `delete a ${noun}`, ({ command, path }) => reportDeletion(command, path));
}

interface Target {
  readonly command: Command;
  readonly name: string;
  readonly collectionPath: string;
  readonly path: string;
}

function targetOf(command: Command, { noun, parents }: Pick<Collection<object>, "noun" | "parents">): Target {
  const segments = [
    ...parents.flatMap((parent, index) => [`${parent}s`, command.args[index] ?? ""]),
    `${noun}s`,
  ];
  const name = command.args[parents.length] ?? "";
  return {
    command,
    name,
    collectionPath: pathIn(command, ...segments),
    path: pathIn(command, ...segments, name),
  };
}
