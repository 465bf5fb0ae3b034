import { systemCode } from "./access.ts";
import { BuswayError } from "./busway-error.ts";

function refuse(text: string): BuswayError {
  return new BuswayError("setup", text);
}

export const backupErrors = {
  notBackup: () => refuse("That is not a Busway backup. If it was compressed or encrypted, undo that first."),

  otherFormat: (found: string, known: string) =>
    refuse(`The backup has format ${found}, and this Busway reads ${known}. Use the version that made it.`),

  cut: () => refuse("The backup is cut short, so it was not used."),

  damaged: () => refuse("The backup is damaged, so it was not used."),

  interrupted: () => refuse("The server stopped sending before the backup was whole, so no file was kept."),

  fileExists: (file: string) =>
    refuse(`${JSON.stringify(file)} exists. Choose another name, or replace it with --overwrite.`),

  notFile: (file: string) => refuse(`${JSON.stringify(file)} is not a plain file. Give a file's name.`),

  fileFailed: (verb: "read" | "written", file: string, cause: unknown) =>
    refuse(`${JSON.stringify(file)} cannot be ${verb} (${systemCode(cause)}).`),

  holdsData: (store: string) =>
    refuse(`${store} already holds data. Choose an empty one, or replace all of it with --overwrite.`),

  inUse: (store: string) =>
    refuse(
      `${store} is in use by a running Busway. Stop it first; a node that was killed counts for a few seconds more.`,
    ),
};
