/** The flags that several commands have, and the readers of their values. */

import { type Command, Option } from "commander";
import { commandErrors } from "../../errors/host.ts";

/** `lockDuration` becomes `--lock-duration`, which Commander turns back. */
export function flagOf(property: string): string {
  return `--${property.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

/** Those of the named options that were given. */
export function given(command: Command, names: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(command.opts()).filter(([name]) => names.includes(name)));
}

/** The parser of a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function readPairs(flag: string, pairs: readonly string[] = []): Record<string, string> {
  const entries = pairs.map((pair) => {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw commandErrors.notPair(flag, pair);
    return [name, value];
  });
  return Object.fromEntries(entries);
}

export function addPropertyOptions(command: Command, verb: string): Command {
  return command
    .option("--property <name=value>", `${verb} an application property, as text; repeatable`, collect)
    .option("--properties <json>", `${verb} application properties of any type: '{"priority": 5}'`);
}

export function applicationProperties(command: Command): Record<string, unknown> {
  const { property, properties = "{}" } = command.opts();
  return { ...readJsonObject("--properties", properties), ...readPairs("--property", property) };
}

export function readJsonObject(flag: string, text: string): object {
  try {
    if (text.trimStart().startsWith("{")) return JSON.parse(text);
  } catch {
    // Refused below, like any other text that is no object.
  }
  throw commandErrors.notJson(flag);
}

export function parametersFileOption(): Option {
  return new Option("--parameters <file>", "a template's parameters file, in JSON or .bicepparam");
}

export function parameterOption(): Option {
  return new Option("--param <name=value>", "a parameter, which wins over the file; repeatable").argParser(
    collect,
  );
}

export function addTemplateOptions(command: Command): Command {
  return command.addOption(parametersFileOption()).addOption(parameterOption());
}
