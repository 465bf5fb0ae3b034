/** Node takes half a millisecond to load each module, so the entry points are joined into a few files. */

import { join, relative } from "node:path";

/** Replaces them in the compiler's output. What is imported lazily stays lazy, in chunks/. */
export async function bundleEntryPoints(output, { bin, exports = {}, imports = {} }) {
  // It may have been installed only since this script began.
  const { build } = await import("esbuild");
  const published = [
    ...Object.values(bin),
    ...Object.values(exports).map((entry) => entry.default),
    ...Object.values(imports),
  ];
  await build({
    entryPoints: published.map((path) => join(output, relative("dist", path))),
    absWorkingDir: output,
    outbase: output,
    outdir: output,
    allowOverwrite: true,
    bundle: true,
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    packages: "external",
    platform: "node",
    format: "esm",
    logLevel: "warning",
  });
}
