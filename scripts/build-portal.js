/** Bundles the portal into dist/portal: a page, and assets whose names change with their content. */

import fs from "node:fs";
import { basename, join } from "node:path";
import { hashFiles, pathsUnder, readIfPresent } from "./files.js";

export const PORTAL_OUTPUT = "dist/portal";

const ENTRY = "portal/main.tsx";
const ICON = "portal/icon.svg";
const ASSETS_URL = "/_portal/assets";
const LAST_BUILD = ".cache/last-portal-build";

export async function buildPortalIfNeeded() {
  if (!fs.existsSync(ENTRY)) return;
  const last = JSON.parse(readIfPresent(LAST_BUILD) ?? "{}");
  if (last.hash === hashBuild(last.shared ?? [])) return;

  console.error("Building the portal...");
  const { outputFiles, metafile } = await bundle();
  const files = new Map(outputFiles.map(({ path, contents }) => [`assets/${basename(path)}`, contents]));
  publish(files.set("index.html", pageOf(metafile)));
  const shared = Object.keys(metafile.inputs).filter((path) => path.startsWith("src/"));
  fs.mkdirSync(".cache", { recursive: true });
  fs.writeFileSync(LAST_BUILD, JSON.stringify({ shared, hash: hashBuild(shared) }));
}

/** `shared` names the server's files that the portal bundles too. */
function hashBuild(shared) {
  const settings = ["package-lock.json", "scripts/build-portal.js"];
  return hashFiles([...settings, ...shared, ...pathsUnder("portal"), ...pathsUnder(PORTAL_OUTPUT)]);
}

async function bundle() {
  const { build } = await import("esbuild");
  return build({
    entryPoints: [ENTRY, ICON],
    outdir: PORTAL_OUTPUT,
    entryNames: "[name]-[hash]",
    chunkNames: "[name]-[hash]",
    loader: { ".svg": "copy" },
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    target: "es2023",
    legalComments: "eof",
    write: false,
    metafile: true,
    logLevel: "warning",
  });
}

/** The entry's imports are named in the page, so that a browser fetches them all at once. */
function pageOf({ outputs }) {
  const urlOf = (path) => `${ASSETS_URL}/${basename(path)}`;
  const [script, { cssBundle, imports }] = Object.entries(outputs).find(([, it]) => it.entryPoint === ENTRY);
  const icon = Object.keys(outputs).find((path) => path.endsWith(".svg"));
  const preloaded = imports.filter(({ kind }) => kind === "import-statement");
  const tags = [
    `<link rel="icon" href="${urlOf(icon)}">`,
    `<link rel="stylesheet" href="${urlOf(cssBundle)}">`,
    `<script type="module" src="${urlOf(script)}"></script>`,
    ...preloaded.map(({ path }) => `<link rel="modulepreload" href="${urlOf(path)}">`),
  ];
  return fs.readFileSync("portal/index.html", "utf8").replace("<!-- assets -->", tags.join("\n    "));
}

/** The page goes in after its assets, and stale ones leave last, so that a running server serves no gap. */
function publish(files) {
  fs.mkdirSync(join(PORTAL_OUTPUT, "assets"), { recursive: true });
  for (const [name, contents] of files) fs.writeFileSync(join(PORTAL_OUTPUT, name), contents);
  for (const path of pathsUnder(PORTAL_OUTPUT)) {
    if (!files.has(path.slice(PORTAL_OUTPUT.length + 1))) fs.rmSync(path);
  }
}
