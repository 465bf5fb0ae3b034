/** The tree of commands. Each loads what it needs when it runs, so that help comes at once. */

import { createRequire } from "node:module";
import { Command } from "commander";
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

export function createProgram(isJson: boolean): Command {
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
  return program;
}
