/** How a command asks the server, and prints its answer. */

import { type Command, Option } from "commander";
import { CURRENT_NAMESPACE } from "../../api/host/terms.ts";
import { commandErrors } from "../../errors/host.ts";
import type { Client } from "../client.ts";
import { sentence } from "../layout.ts";
import { mayShowSecrets, print, printJson } from "../output.ts";

export async function connect(): Promise<Client> {
  const { Client } = await import("../client.ts");
  return Client.connect();
}

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals().json === true;
}

/** Refuses a command whose whole result is a secret, unless a terminal or `--json` will get it. */
export function checkMayShowSecret(command: Command): void {
  if (!wantsJson(command) && !mayShowSecrets()) throw commandErrors.secretNeedsTerminal();
}

/** As JSON, or as `forPeople` lays it out. */
export function printResult<Result>(
  command: Command,
  result: Result,
  forPeople: (result: Result) => string,
): Promise<void> {
  return wantsJson(command) ? printJson(result) : print(forPeople(result));
}

/** For `report`, where one call is all that a command makes. */
export function call<Result>(...request: Parameters<Client["call"]>) {
  return (client: Client) => client.call<Result>(...request);
}

/** Asks the server, and prints the result. */
export async function report<Result>(
  command: Command,
  ask: (client: Client) => Promise<Result>,
  forPeople: (result: Result) => string,
): Promise<void> {
  await printResult(command, await ask(await connect()), forPeople);
}

export function reportDeletion(command: Command, path: string): Promise<void> {
  return report(command, call<{ deleted: string }>("DELETE", path), ({ deleted }) =>
    sentence(`Deleted ${deleted}.`),
  );
}

/** Adds a command that works in one namespace. */
export function commandInNamespace(
  parent: Command,
  usage: string,
  description: string,
  isDefault = false,
): Command {
  const option = new Option("-n, --namespace <name>", "a namespace other than the default");
  return parent.command(usage, { isDefault }).description(description).addOption(option);
}

export function namespacePath(name = CURRENT_NAMESPACE): string {
  return `/namespaces/${encodeURIComponent(name)}`;
}

/** A path of the host API, within the namespace that the command is for. */
export function pathIn(command: Command, ...segments: string[]): string {
  return [namespacePath(command.opts().namespace), ...segments.map(encodeURIComponent)].join("/");
}

/** A list repeats its parameter, and what is undefined is left out. */
export function withQuery(path: string, parameters: Record<string, string | string[] | undefined>): string {
  const pairs = Object.entries(parameters).flatMap(([name, values = []]) =>
    [values].flat().map((value): [string, string] => [name, value]),
  );
  return pairs.length === 0 ? path : `${path}?${new URLSearchParams(pairs)}`;
}
