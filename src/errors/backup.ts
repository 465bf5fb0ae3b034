import { systemCode } from "./access.ts";
import { setup } from "./busway-error.ts";

export const backupErrors = {
  notBackup: () => setup("That is not a Busway backup. If it was compressed or encrypted, undo that first."),

  otherFormat: (found: string, known: string) =>
    setup(`The backup has format ${found}, and this Busway reads ${known}. Use the version that made it.`),

  cut: () => setup("The backup is cut short, so it was not used."),

  damaged: () => setup("The backup is damaged, so it was not used."),

  interrupted: () => setup("The server stopped sending before the backup was whole, so no file was kept."),

  fileExists: (file: string) =>
    setup(`${JSON.stringify(file)} exists. Choose another name, or replace it with --overwrite.`),

  notFile: (file: string) => setup(`${JSON.stringify(file)} is not a plain file. Give a file's name.`),

  fileFailed: (verb: "read" | "written", file: string, cause: unknown) =>
    setup(`${JSON.stringify(file)} cannot be ${verb} (${systemCode(cause)}).`),

  holdsData: (store: string) =>
    setup(`${store} already holds data. Choose an empty one, or replace all of it with --overwrite.`),

  inUse: (store: string) =>
    setup(
      `${store} is in use by a running Busway. Stop it first; a node that was killed counts for a few seconds more.`,
    ),
};
