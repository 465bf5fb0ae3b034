import { expect, test } from "vitest";
import { runScript, useProject } from "./support.ts";

function check(sources) {
  const files = Object.entries(sources).map(([path, text]) => [`src/${path}`, text]);
  return runScript("check-imports.js", useProject(Object.fromEntries(files)));
}

test("passes imports that point down or sideways, and a cycle of types among files", () => {
  const outcome = check({
    "index.ts": 'export * from "./host/a.ts";',
    "host/a.ts": 'import { b } from "./b.ts";\nimport "../message/m.ts";\nimport fs from "node:fs";',
    "host/b.ts": 'import type { A } from "./a.ts";\ntype Whole = typeof import("./a.ts");',
    "message/m.ts": 'import { r } from "../resources/r.ts";',
  });

  expect(outcome).toEqual({ status: 0, stderr: "" });
});

test.each([
  'import { b } from "../broker/b.ts";',
  'import type {\n  A,\n  B,\n} from "../broker/b.ts";',
  'import "../broker/b.ts";',
  'export { b } from "../broker/b.ts";',
  'const { b } = await import(\n  "../broker/b.ts"\n);',
])("fails the upward %j", (statement) => {
  expect(check({ "store/s.ts": `import fs from "node:fs";\n${statement}` })).toEqual({
    status: 1,
    stderr: "store/s.ts imports broker/b.ts, which is in a higher layer.\n",
  });
});

test.each([
  [
    "These files import each other: api/a.ts -> api/b.ts -> api/c/c.ts -> api/a.ts",
    {
      "api/a.ts": 'import "./b.ts";',
      "api/b.ts": 'import { type C } from "./c/c.ts";',
      "api/c/c.ts": 'await import("../a.ts");',
    },
  ],
  [
    "These parts import each other: auth -> broker -> auth",
    { "auth/a.ts": 'import "../broker/b.ts";', "broker/c.ts": 'import type { D } from "../auth/d.ts";' },
  ],
  ["utils/u.ts belongs to no layer", { "utils/u.ts": "" }],
  ["../test/t.ts belongs to no layer", { "cli/c.ts": 'import "../../test/t.ts";' }],
  ["src holds no TypeScript", {}],
])("fails with: %s", (fault, sources) => {
  expect(check(sources)).toEqual({ status: 1, stderr: expect.stringContaining(fault) });
});
