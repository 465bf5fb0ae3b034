/**
 * Installs what is missing and brings dist/ up to date, and does nothing if both are so already.
 * It prints to stderr alone, so that stdout belongs to the command that follows it.
 */

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { buildPortalIfNeeded, PORTAL_OUTPUT } from "./build-portal.js";
import { bundleEntryPoints } from "./bundle.js";
import { dropInternalDeclarations } from "./declarations.js";
import { hashFiles, listFiles, pathsUnder, readIfPresent } from "./files.js";
import { installIfNeeded } from "./install.js";

const SETTINGS = ["package.json", "package-lock.json", "tsconfig.json"];
const COMPILER = "node_modules/typescript/bin/tsc";
const CACHE = ".cache";
const LAST_BUILD = join(CACHE, "last-build");

installIfNeeded();
const manifest = JSON.parse(fs.readFileSync("package.json", "utf8"));
const inputs = hashFiles([...SETTINGS, ...pathsUnder("src")]);
if (readIfPresent(LAST_BUILD)?.toString() !== describeBuild()) await build();
await buildPortalIfNeeded();

function describeBuild() {
  return `${inputs} ${hashFiles(pathsUnder("dist").filter((path) => !isPortal(path)))}`;
}

/** The portal has a build of its own, so that a change to one side does not rebuild the other. */
function isPortal(path) {
  return `${path}/`.startsWith(`${PORTAL_OUTPUT}/`);
}

async function build() {
  console.error("Building...");
  fs.mkdirSync(CACHE, { recursive: true });
  const output = fs.mkdtempSync(resolve(CACHE, "dist-"));
  try {
    const { status } = spawnSync(process.execPath, [COMPILER, "--outDir", output], {
      stdio: ["ignore", process.stderr, process.stderr],
    });
    if (status === 0) {
      await bundleEntryPoints(output, manifest);
      dropInternalDeclarations(output, manifest);
    }
    // The compiler emits in spite of type errors, and that is worth having while they are being fixed.
    if (listFiles(output).length > 0) publish(output);
    if (status === 0) fs.writeFileSync(LAST_BUILD, describeBuild());
    else process.exitCode = 1;
  } finally {
    fs.rmSync(output, { recursive: true });
  }
}

/** File by file and by renaming, so that a program running from dist/ never meets a gap or half a file. */
function publish(output) {
  const commands = Object.values(manifest.bin);
  const built = new Set(listFiles(output));
  for (const file of built) {
    const target = `dist/${file}`;
    if (commands.includes(target)) fs.chmodSync(join(output, file), 0o755);
    fs.mkdirSync(dirname(target), { recursive: true });
    fs.renameSync(join(output, file), target);
  }
  for (const entry of fs.readdirSync("dist", { recursive: true })) {
    // The output still has its folders, though their files have moved.
    const file = entry.replaceAll("\\", "/");
    const isCurrent = built.has(file) || isPortal(`dist/${file}`) || fs.existsSync(join(output, entry));
    if (!isCurrent) fs.rmSync(join("dist", entry), { recursive: true, force: true });
  }
}
