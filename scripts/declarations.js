/** The package ships only the declarations that the library's types lead to. */

import { readFileSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { listFiles } from "./files.js";

const RELATIVE_IMPORT = /(?:from |import\()"(\.[^"]+)\.ts"/g;

export function dropInternalDeclarations(output, { exports = {} }) {
  const kept = new Set(Object.values(exports).map(({ types }) => join(output, relative("dist", types))));
  for (const file of kept) {
    const imports = readFileSync(file, "utf8").matchAll(RELATIVE_IMPORT);
    for (const [, path] of imports) kept.add(join(dirname(file), `${path}.d.ts`));
  }
  for (const file of listFiles(output).map((name) => join(output, name))) {
    if (file.endsWith(".d.ts") && !kept.has(file)) rmSync(file);
  }
}
