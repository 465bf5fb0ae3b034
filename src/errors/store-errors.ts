import { BuswayError } from "./busway-error.ts";

/** Quoted as JSON, so that no character of a path can break the line or steer a terminal. */
function refuseFolder(folder: string, reason: string, options?: ErrorOptions): BuswayError {
  return new BuswayError("setup", `The data folder ${JSON.stringify(folder)} ${reason}`, options);
}

const RESTORE = "Restore it from a backup, or choose another with --data.";
const SALVAGE = "'busway verify --save NEW_FOLDER' saves what is left.";

export const storeErrors = {
  folderInUse: (folder: string) =>
    refuseFolder(folder, "is in use by another Busway. Stop that one, or choose another folder with --data."),

  folderUnusable: (folder: string, reason: string, cause: unknown) =>
    refuseFolder(
      folder,
      `cannot be used: ${reason}. Choose a writable folder with --data, or keep nothing with --memory.`,
      { cause },
    ),

  newerFormat: (folder: string, found: number, known: number) =>
    refuseFolder(
      folder,
      `has format ${found}, and this Busway reads format ${known}. Upgrade Busway, or choose another folder with --data.`,
    ),

  unversionedData: (folder: string) =>
    refuseFolder(
      folder,
      "holds a database without Busway's format version, so it may be another program's. Choose another folder with --data.",
    ),

  damagedData: (folder: string, damage: string) =>
    refuseFolder(folder, `is damaged: data.mdb is ${damage}. ${RESTORE} ${SALVAGE}`),

  noData: (folder: string) => refuseFolder(folder, "holds no data of Busway's. Name another with --data."),

  notEmpty: (folder: string) => refuseFolder(folder, "is not empty. Name a new one with --save."),

  nothingToSave: () =>
    new BuswayError(
      "setup",
      "No record of the data folder can be reached, so nothing was saved. Restore a backup.",
    ),

  verifierDied: (signal: string) =>
    new BuswayError(
      "setup",
      `The check was ended by ${signal}, and has changed nothing. Copy the folder to a sound disk, and try there.`,
    ),

  diskFull: () =>
    new BuswayError(
      "quotaExceeded",
      "The disk that holds Busway's data is full, so nothing more can be stored. Receive or delete messages, or free some space. No restart is needed.",
    ),

  damagedFile: (folder: string, file: string, damage: string) =>
    refuseFolder(folder, `is damaged: ${file} is ${damage}. ${RESTORE}`),
};
