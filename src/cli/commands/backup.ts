import { type Command, Option } from "commander";
import { MIB } from "../../bytes.ts";
import type { BackupSummary } from "../../store/backup/backup-file.ts";
import { sentence } from "../layout.ts";
import { DEFAULT_DATA } from "./serve.ts";
import { printResult } from "./support.ts";

export function addBackupCommands(program: Command): void {
  program
    .command("backup <file>")
    .description("save a consistent copy of all that a running server or cluster holds")
    .option("--overwrite", "replace the file if it exists")
    .action(async (file, { overwrite = false }, command) => {
      const { backUp } = await import("../backup.ts");
      await tell(command, file, await backUp(file, overwrite), "Saved", "It holds keys, so keep it private.");
    });

  program
    .command("restore <file>")
    .description("load a backup into a data folder or a PostgreSQL database that no server is using")
    .option("--data <folder>", `into this folder, not ./${DEFAULT_DATA}`)
    .addOption(new Option("--postgres <url>", "into this database").env("BUSWAY_POSTGRES_URL"))
    .option("--overwrite", "replace all the data that is there")
    .addOption(new Option("--check", "only check that the file is whole").conflicts(["data", "overwrite"]))
    .action(async (file, { data, postgres, overwrite = false, check }, command: Command) => {
      if (data !== undefined && command.getOptionValueSource("postgres") === "cli") {
        command.error("Give --data or --postgres, not both.");
      }
      const { checkBackup, restore } = await import("../backup.ts");
      const summary = await checkBackup(file);
      if (check) return tell(command, file, summary, "Checked", "It is whole.");
      const target =
        data === undefined && postgres !== undefined ? { postgres } : { data: data ?? DEFAULT_DATA };
      await restore(file, target, overwrite);
      const flag = "postgres" in target ? "that --postgres" : `--data ${target.data}`;
      await tell(command, file, summary, "Restored", `Start 'busway serve' with ${flag}.`);
    });
}

function tell(command: Command, file: string, summary: BackupSummary, verb: string, advice: string) {
  const size = `${summary.records} records, ${(summary.bytes / MIB).toFixed(1)} MiB`;
  return printResult(command, { file, ...summary }, () => sentence(`${verb} ${file}: ${size}. ${advice}`));
}
