import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { emulatorErrors } from "../../errors/emulator.ts";

/** Copies what clients must trust to where other users and containers can read it. It holds no key. */
export async function exportAuthority(caFile: string, file: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, await readFile(caFile), { mode: 0o644 });
  } catch (error) {
    throw emulatorErrors.authorityNotExported(file, error);
  }
}
