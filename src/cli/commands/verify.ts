import { fork } from "node:child_process";
import { once } from "node:events";
import { type Command, Option } from "commander";
import { storeErrors } from "../../errors/store-errors.ts";
import type { Verification } from "../../host/verify/verify.ts";
import { sentence, table } from "../layout.ts";
import { DEFAULT_DATA } from "./serve.ts";
import { printResult } from "./support.ts";

const FINDINGS_SHOWN = 50;

export function addVerifyCommand(program: Command): void {
  program
    .command("verify")
    .description("check a stopped server's data folder for damage, and save what is sound")
    .option("--data <folder>", `check this folder, not ./${DEFAULT_DATA}`)
    .option("--save <folder>", "copy what is sound into this new folder, and tell what was lost")
    .addOption(new Option("--in-child").hideHelp())
    .action((options, command) => (options.inChild ? verify(command) : verifyInChild()));
}

/** Whatever a damaged file or a failing disk does to its reader, the user gets an answer. */
async function verifyInChild(): Promise<void> {
  const child = fork(process.argv[1] as string, [...process.argv.slice(2), "--in-child"]);
  const [code, signal] = await once(child, "exit");
  if (signal) throw storeErrors.verifierDied(signal);
  process.exitCode = code;
}

async function verify(command: Command): Promise<void> {
  // Left behind, it would keep the folder locked.
  process.on("disconnect", () => process.exit(1)).channel?.unref();
  const { data = DEFAULT_DATA, save } = command.opts();
  const { verifyFolder } = await import("../../host/verify/verify.ts");
  const result = await verifyFolder(data, save);
  await printResult(command, result, describe);
  if (!result.isSound) process.exitCode = 1;
}

function describe({ folder, isSound, soundRecords, findings, saved }: Verification): string {
  const verdict = isSound ? `is sound: all ${soundRecords} records` : `is damaged. ${soundRecords} records`;
  const lines = [`${folder} ${verdict} are whole.`];
  for (const { namespace, text, count } of findings.slice(0, FINDINGS_SHOWN)) {
    lines.push(`- ${namespace ? `${namespace}: ` : ""}${text}${count > 1 ? ` (${count} times)` : ""}`);
  }
  if (findings.length > FINDINGS_SHOWN) lines.push(`--json lists all ${findings.length} findings.`);
  if (!saved && !isSound) lines.push("Restore a backup, or add --save NEW_FOLDER to keep what is whole.");
  if (!saved) return lines.map(sentence).join("");

  const counts = table(saved.entities, {
    Namespace: ({ namespace }) => namespace,
    Entity: ({ entity }) => entity,
    "Messages saved": ({ savedMessages }) => savedMessages,
    Lost: ({ lostMessages }) => lostMessages ?? "unknown",
  });
  const ending = [...saved.notes, `Saved. To serve it: busway --data ${JSON.stringify(saved.folder)}`];
  return [lines.map(sentence).join(""), counts, ending.map(sentence).join("")].join("\n");
}
