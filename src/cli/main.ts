#!/usr/bin/env node
/** The `busway` command. Each command loads what it needs when it runs, so that help comes at once. */

import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { BuswayError } from "../errors/busway-error.ts";
import { commandErrors } from "../errors/host.ts";
import { addEntityCommands } from "./commands/entities.ts";
import { addKeyCommands } from "./commands/keys.ts";
import { addMessageCommands } from "./commands/messages.ts";
import { addNamespaceCommands } from "./commands/namespaces.ts";
import { addRuleCommands } from "./commands/rules.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addTokenCommands } from "./commands/tokens.ts";
import { printRefusal } from "./output.ts";

const PROGRAM_FLAGS = ["-h", "--help", "-V", "--version"];

const program = new Command("busway")
  .description("Azure Service Bus that you run yourself. With no command, it serves.")
  .version(createRequire(import.meta.url)("../../package.json").version)
  .option("--json", "print JSON, errors included")
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError() {} })
  .exitOverride()
  .addHelpText(
    "after",
    "\nCommands reach the local server, or the one that BUSWAY_URL and BUSWAY_TOKEN name.",
  );

addServeCommand(program);
addNamespaceCommands(program);
addKeyCommands(program);
addEntityCommands(program);
addRuleCommands(program);
addMessageCommands(program);
addTokenCommands(program);

try {
  await program.parseAsync(withDefaultCommand(process.argv.slice(2)), { from: "user" });
} catch (error) {
  const isHelp = error instanceof CommanderError && /^commander\.(help|version)/.test(error.code);
  process.exitCode = isHelp ? error.exitCode : 1;
  if (!isHelp) printRefusal(refusalOf(error), program.opts().json === true);
}

/** Commander's own default command would take a misspelt command for an argument of `serve`. */
function withDefaultCommand(args: string[]): string[] {
  const first = args.find((arg) => arg !== "--json");
  const isServe = first === undefined || (first.startsWith("-") && !PROGRAM_FLAGS.includes(first));
  return isServe ? ["serve", ...args] : args;
}

function refusalOf(error: unknown): BuswayError {
  if (error instanceof BuswayError) return error;
  if (!(error instanceof CommanderError)) return commandErrors.unexpected(error);
  return commandErrors.usage(error.message.replace(/^error: /, "").replace("\n", " "));
}
