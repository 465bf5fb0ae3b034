/** The autoscale commands that judge a setting before it is used. */

import { type Command, Option } from "commander";
import { SEVERITIES } from "../../autoscale/check/finding.ts";
import { print, printJson } from "../output.ts";
import { wantsJson } from "./support.ts";
import { parameterOption, parametersFileOption } from "./templates.ts";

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
      await (wantsJson(command) ? printJson(result) : print(describeCheck(result)));
      if (fails(result, options.failOn)) process.exitCode = 1;
    });
}

export function addTemplateOptions(command: Command): Command {
  return command.addOption(parametersFileOption()).addOption(parameterOption());
}
