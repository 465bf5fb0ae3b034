import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Keeps the tests, and the processes that they start, away from the user's own folder and servers. */
export default function useTemporaryUserFolder() {
  const folder = mkdtempSync(join(tmpdir(), "busway-home-"));
  process.env.BUSWAY_HOME = folder;
  delete process.env.BUSWAY_URL;
  delete process.env.BUSWAY_TOKEN;
  return () => rmSync(folder, { recursive: true, force: true });
}
