import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../auth/support.ts";

/** The string in Microsoft's documentation, on a mapped port. */
export function emulatorString(port, { host = "localhost", key = "SAS_KEY_VALUE", rest = "" } = {}) {
  const credential = `SharedAccessKeyName=RootManageSharedAccessKey;SharedAccessKey=${key}`;
  return `Endpoint=sb://${host}:${port}${rest};${credential};UseDevelopmentEmulator=true;`;
}

export const configText = (...Namespaces) => JSON.stringify({ UserConfig: { Namespaces } }, undefined, 2);

export function writeConfig(...namespaces) {
  const file = join(temporaryFolder(), "Config.json");
  writeFileSync(file, configText(...namespaces));
  return file;
}
