/** The autoscale commands that judge a setting before it is used. */

import { type Command, InvalidArgumentError, Option } from "commander";
import { SEVERITIES } from "../../autoscale/check/finding.ts";
import { addTemplateOptions, collect } from "./flags.ts";
import { printResult } from "./support.ts";

export function addSimulationCommands(group: Command): void {
  addTemplateOptions(group.command("check <file...>"))
    .description("find what is wrong or unwise in settings or templates; needs no server")
    .addOption(
      new Option("--fail-on <severity>", "exit with 1 on a finding this grave")
        .choices(SEVERITIES)
        .default("error"),
    )
    .action(async (files, options, command) => {
      const { checkFiles, describeCheck, fails } = await import("../autoscale/check.ts");
      const result = await checkFiles(files, options);
      await printResult(command, result, describeCheck);
      if (fails(result, options.failOn)) process.exitCode = 1;
    });

  addLoadOptions(addTemplateOptions(group.command("simulate [file...]")))
    .description("replay a load against settings, and report cost and overload; needs no server")
    .optionsGroup("Adaptive mode:")
    .option("--adaptive", "play it too, or alone if there is no file")
    .option("--min <units>", "its fewest units, if not the files' or 1")
    .option("--max <units>", "its most units, if not the files' or 16")
    .optionsGroup("The model:")
    .option("--metric-delay <minutes>", "how old metrics are: 5 as in Azure, 0 as in Busway", readDelay)
    .addOption(choice("--cooldown-reading <rule>", "whose cooldown counts", ["next-rule", "last-rule"]))
    .option("--price <amount>", "of a unit for an hour, if not Azure's list price in US dollars")
    .optionsGroup("Options:")
    .option("--report <file>", "also write a page of HTML with charts")
    .action(async (files, options, command) => {
      const { simulateFiles, simulationJson, describeSimulation } = await import("../autoscale/simulate.ts");
      const result = await simulateFiles(files, options);
      await printResult(command, simulationJson(result), () => describeSimulation(result, options.report));
    });
}

/** The flags that `loadFor` reads. */
export function addLoadOptions(command: Command): Command {
  const ofServer = (flags: string, description: string) =>
    new Option(flags, description).conflicts(["load", "unitCapacity", "units", "activityLog", "column"]);
  return command
    .optionsGroup("The load:")
    .option("--load <file>", "CSV, an .xlsx workbook or Azure Monitor's JSON; repeatable", collect)
    .option(
      "--unit-capacity <number>",
      "the load, in the file's measure, that one unit carries at 100%",
      readAmount,
    )
    .option("--units <number>", "for percentages: the units held when they were recorded", readAmount)
    .option("--activity-log <file>", "for percentages: JSON of the scale actions in that time")
    .addOption(
      ofServer("--history [period]", "instead of a file: a running Busway's last 30 days, or 7d, 12h"),
    )
    .addOption(ofServer("-n, --namespace <name>", "likewise, of a namespace other than the default"))
    .optionsGroup("Where a file leaves a doubt:")
    .option("--time-zone <zone>", "of times that name none, if not UTC: Europe/Berlin, +02:00")
    .addOption(choice("--date-order <order>", "of dates such as 01/02/2030", ["dmy", "mdy", "ymd"]))
    .addOption(choice("--decimal-mark <mark>", "of numbers such as 1,234", ["point", "comma"]))
    .addOption(choice("--full-scale <number>", "what 100% is, where CPU never exceeds 1", ["1", "100"]))
    .option("--column <name>", "the load's, by its heading or its number")
    .option("--time-column <name>", "that of the times")
    .option("--memory-column <name>", "that of memory in percent")
    .option("--units-column <name>", "that of the units held")
    .option("--sheet <name>", "the workbook's")
    .option("--coarse", "accept hourly averages, which hide spikes")
    .optionsGroup("Options:");
}

function choice(flags: string, description: string, choices: readonly string[]): Option {
  const option = new Option(flags, description).choices(choices);
  const { parseArg } = option;
  return option.argParser((text, earlier) => parseArg?.(text.toLowerCase(), earlier));
}

/** A comma before three digits may group thousands or not, so it is refused. */
function readAmount(text: string): number {
  const amount = Number(text.replace(/,(?!\d{3}$)/, "."));
  if (amount > 0 && Number.isFinite(amount)) return amount;
  throw new InvalidArgumentError("Give a number above 0, such as 2500 or 0.5.");
}

function readDelay(text: string): number {
  const [, minutes] = /^(?:PT)?(\d{1,3}) ?(?:m|min)?$/i.exec(text.trim()) ?? [];
  if (minutes === undefined) throw new InvalidArgumentError("Give whole minutes, such as 5.");
  return Number(minutes);
}
