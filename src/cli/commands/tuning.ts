import type { Command } from "commander";
import { addTemplateOptions } from "./flags.ts";
import { addLoadOptions } from "./simulation.ts";
import { printResult, wantsJson } from "./support.ts";

export function addTuneCommand(group: Command): void {
  addLoadOptions(addTemplateOptions(group.command("tune <file>")))
    .description("search for a setting with less cost and overload on a load; needs no server")
    .optionsGroup("The goal, if not less overload for less than the present cost:")
    .option("--budget <amount>", "the least overload for this much a month")
    .option("--max-overload <percent>", "the least cost with this share of minutes overloaded, such as 0.1")
    .option("--price <amount>", "of a unit for an hour, if not Azure's list price in US dollars")
    .optionsGroup("Options:")
    .option("--out <file>", "write the tuned setting here")
    .option("--min <units>", "the fewest units, if not the setting's")
    .option("--max <units>", "the most units, if not the setting's")
    .option("--schedule-zone <zone>", "of the weekly profiles, if not that of --time-zone")
    .action(async (file, options, command) => {
      const { tuneFile, describeTuning } = await import("../autoscale/tune.ts");
      const view = await tuneFile(file, options, !wantsJson(command) || process.stderr.isTTY === true);
      await printResult(command, view, () => describeTuning(view, options.out));
    });
}
