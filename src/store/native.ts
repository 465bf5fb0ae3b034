/**
 * The native libraries, loaded when a data folder is first opened.
 * `require` gets lmdb as one bundled file, which loads in about half the time of its ES modules.
 */

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

export function loadLmdb(): typeof import("lmdb") {
  return require("lmdb");
}

/** The lock belongs to the open file: a second open in this process is refused too, and a kill frees it. */
export function tryLockFile(descriptor: number): boolean {
  const { tryLock }: { tryLock(descriptor: number): boolean } = require("fs-native-extensions");
  try {
    return tryLock(descriptor);
  } catch (error) {
    // This is how Windows says that someone else holds it.
    if ((error as NodeJS.ErrnoException).code === "EBUSY") return false;
    throw error;
  }
}
