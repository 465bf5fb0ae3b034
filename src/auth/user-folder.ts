import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

/** Where Busway keeps what belongs to the user rather than to one data folder. It may not exist yet. */
export function userFolder(env = process.env, platform = process.platform): string {
  if (env.BUSWAY_HOME) return resolve(env.BUSWAY_HOME);
  // Not the roaming profile: a private key should stay on its machine.
  if (platform === "win32") return join(env.LOCALAPPDATA || join(homedir(), "AppData", "Local"), "busway");
  if (platform === "darwin") return join(homedir(), "Library", "Application Support", "busway");
  const configHome = env.XDG_CONFIG_HOME ?? "";
  return join(isAbsolute(configHome) ? configHome : join(homedir(), ".config"), "busway");
}
