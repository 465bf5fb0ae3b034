#!/usr/bin/env node

/** The `busway` command. Each command loads what it needs when it runs, so that help comes at once. */

import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { BuswayError } from "../errors/busway-error.ts";
import { commandErrors } from "../errors/host.ts";
import { addAutoscaleCommands } from "./commands/autoscale.ts";
import { addBackupCommands } from "./commands/backup.ts";
import { addClusterCommands } from "./commands/cluster.ts";
import { addConnectionCommands } from "./commands/connections.ts";
import { addEntityCommands } from "./commands/entities.ts";
import { addHealthCommand } from "./commands/health.ts";
import { addKeyCommands } from "./commands/keys.ts";
import { addMessageCommands } from "./commands/messages.ts";
import { addMetricsCommand } from "./commands/metrics.ts";
import { addNamespaceCommands } from "./commands/namespaces.ts";
import { addPortalCommand } from "./commands/portal.ts";
import { addQuotaCommands } from "./commands/quotas.ts";
import { addRelayCommands } from "./commands/relay.ts";
import { addRuleCommands } from "./commands/rules.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addTemplateCommands } from "./commands/templates.ts";
import { addTestingCommands } from "./commands/testing.ts";
import { addTokenCommands } from "./commands/tokens.ts";
import { addUsageCommand } from "./commands/usage.ts";
import { addVerifyCommand } from "./commands/verify.ts";
import { printRefusal } from "./output.ts";

const PROGRAM_FLAGS = ["-h", "--help", "-V", "--version"];

const args = process.argv.slice(2);
// Not left to Commander, which may refuse the line before it has read this flag.
const isJson = args.includes("--json");

const program = new Command("busway")
  .description("Azure Service Bus that you run yourself. With no command, it serves.")
  .version(createRequire(import.meta.url)("../../package.json").version)
  .option("--json", "print JSON, errors included")
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError() {}, writeErr: (help) => isJson || process.stderr.write(help) })
  .exitOverride()
  .addHelpText(
    "after",
    "\nCommands reach the local server, or the one that BUSWAY_URL and BUSWAY_TOKEN name.",
  );

addServeCommand(program);
addPortalCommand(program);
addHealthCommand(program);
addNamespaceCommands(program);
addKeyCommands(program);
addEntityCommands(program);
addRuleCommands(program);
addMessageCommands(program);
addRelayCommands(program);
addTemplateCommands(program);
addTestingCommands(program);
addTokenCommands(program);
addAutoscaleCommands(program);
addQuotaCommands(program);
addConnectionCommands(program);
addMetricsCommand(program);
addUsageCommand(program);
addVerifyCommand(program);
addClusterCommands(program);
addBackupCommands(program);

try {
  await program.parseAsync(needsDefaultCommand() ? ["serve", ...args] : args, { from: "user" });
} catch (error) {
  // Commander ends a run that printed help or the version in this way too.
  if (!(error instanceof CommanderError && error.exitCode === 0)) {
    printRefusal(refusalOf(error), isJson);
    process.exitCode = 1;
  }
}

/** Commander's own default command would take a misspelt command for an argument of `serve`. */
function needsDefaultCommand(): boolean {
  const first = args.find((arg) => arg !== "--json");
  return first === undefined || (first.startsWith("-") && !PROGRAM_FLAGS.includes(first));
}

function refusalOf(error: unknown): BuswayError {
  if (error instanceof BuswayError) return error;
  if (!(error instanceof CommanderError)) return commandErrors.unexpected(error);
  if (error.code === "commander.help") return commandErrors.usage("A command is missing.");
  return commandErrors.usage(error.message.replace(/^error: /, "").replace("\n", " "));
}
