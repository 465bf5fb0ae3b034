import { type Command, Option } from "commander";
import type { AutoscaleView } from "../../api/host/autoscale-routes.ts";
import type { DeliveryReport, Explanation, HistoryEntry } from "../../autoscale/contract.ts";
import { addTemplateOptions, given } from "./flags.ts";
import { addSimulationCommands } from "./simulation.ts";
import { call, commandInNamespace, pathIn, report, reportDeletion, withQuery } from "./support.ts";
import { addTuneCommand } from "./tuning.ts";

const layouts = () => import("../autoscale/layouts.ts");

export function addAutoscaleCommands(program: Command): void {
  const group = program
    .command("autoscale")
    .description("set autoscale, and see why it did or did not scale");

  const summary = "save a setting from Azure's JSON or a template, or the advised rules between two bounds";
  addTemplateOptions(commandInNamespace(group, "set [file]", summary))
    .option("--min <units>", "without a file: the fewest units, 1 if left out")
    .option("--max <units>", "without a file: the most units")
    .option("--adaptive", "without a file: learn the load instead of following rules")
    .addOption(new Option("--default <units>", "without a file: the units when metrics are missing"))
    .action(async (file, options, command) => {
      const { setSetting } = await import("../autoscale/set.ts");
      await report(command, (client) => setSetting(client, file, options), (await layouts()).describeSetting);
    });

  commandInNamespace(group, "show", "show the setting and its last run").action(async (_options, command) => {
    const path = pathIn(command, "autoscale");
    await report(command, call<AutoscaleView>("GET", path), (await layouts()).describeSetting);
  });

  commandInNamespace(group, "explain", "say why the namespace has the units that it has")
    .option("--at <time>", "an earlier time, such as 2030-01-31T09:00Z, or 2h for two hours ago")
    .action(async (_options, command) => {
      const path = queryPath(command, "explanation", ["at"]);
      await report(command, call<Explanation>("GET", path), (await layouts()).describeExplanation);
    });

  commandInNamespace(group, "history", "list what autoscale did and did not do, and why")
    .option("--since <time>", "from this time, such as 2030-01-31T09:00Z, or 2h for two hours ago")
    .option("--until <time>", "up to this time")
    .option("--outcome <list>", "only these: scaled, failed, stayed, changed, undelivered")
    .option("--top <number>", "at most this many of the newest entries", "30")
    .option("--before <id>", "only entries older than this one")
    .action(async (_options, command) => {
      const path = queryPath(command, "history", ["since", "until", "outcome", "top", "before"]);
      await report(command, call<HistoryEntry[]>("GET", path), (await layouts()).describeHistory);
    });

  addSimulationCommands(group);
  addTuneCommand(group);

  addSwitch(commandInNamespace(group, "enable", "let the setting scale the namespace again"), true);
  addSwitch(commandInNamespace(group, "disable", "stop scaling; the setting and the units stay"), false);

  commandInNamespace(group, "delete", "delete the setting; the units and the history stay").action(
    (_options, command) => reportDeletion(command, pathIn(command, "autoscale")),
  );

  commandInNamespace(
    group,
    "test-notifications",
    "send a test to each of the setting's webhooks and addresses",
  ).action(async (_options, command) => {
    const path = pathIn(command, "autoscale", "test-notifications");
    const { describeDeliveries } = await layouts();
    await report(
      command,
      async (client) => {
        const reports = await client.call<DeliveryReport[]>("POST", path);
        if (reports.some(({ delivered }) => !delivered)) process.exitCode = 1;
        return reports;
      },
      describeDeliveries,
    );
  });
}

function addSwitch(command: Command, enabled: boolean): void {
  command.action(async () => {
    const path = pathIn(command, "autoscale");
    const { describeExplanation } = await layouts();
    await report(command, call<AutoscaleView>("PATCH", path, { enabled }), describeExplanation);
  });
}

function queryPath(command: Command, route: string, flags: readonly string[]): string {
  return withQuery(pathIn(command, "autoscale", route), given(command, flags) as Record<string, string>);
}
