/** How the portal's tests and its benchmark start the Chromium that is installed. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.BUSWAY_CHROMIUM ?? candidates.find((path) => existsSync(path));
}

export function chromiumOptions() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Install Chromium, or give its path in BUSWAY_CHROMIUM.");
  const offline = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
  ];
  return { executablePath, args: ["--disable-gpu", ...offline] };
}
