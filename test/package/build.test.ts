import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, runScript, useProject } from "./support.ts";

const BUILT = { status: 0, stderr: "Building...\n" };
const SKIPPED = { status: 0, stderr: "" };

function useSmallProject() {
  const folder = useProject({
    "package.json": JSON.stringify({ type: "module", bin: { small: "dist/main.js" } }),
    "package-lock.json": JSON.stringify({ packages: {} }),
    "tsconfig.json": JSON.stringify({
      compilerOptions: { rootDir: "src", lib: ["es2015"] },
      include: ["src"],
    }),
    "src/main.ts": "export const answer: number = 1;",
    "src/old/part.ts": "export {};",
  });
  fs.symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  return { at: (path) => join(folder, path), build: () => runScript("build.js", folder) };
}

test("builds when the source or the output has changed, and leaves nothing stale", () => {
  const { at, build } = useSmallProject();
  expect([build(), build()]).toEqual([BUILT, SKIPPED]);
  expect(fs.existsSync(at("dist/old/part.js"))).toBe(true);
  fs.accessSync(at("dist/main.js"), fs.constants.X_OK);

  fs.rmSync(at("src/old"), { recursive: true });
  fs.writeFileSync(at("src/main.ts"), "export const answer: number = 2;");
  expect(build()).toEqual(BUILT);
  expect(fs.readdirSync(at("dist"))).toEqual(["main.js"]);

  fs.rmSync(at("dist"), { recursive: true });
  expect(build()).toEqual(BUILT);
  expect(fs.readFileSync(at("dist/main.js"), "utf8")).toContain("answer = 2");
});

test("joins a command with what it imports, but for what it loads lazily", () => {
  const { at, build } = useSmallProject();
  fs.writeFileSync(at("src/eager.ts"), "export const eager = 1234;");
  fs.writeFileSync(at("src/lazy.ts"), "export const lazy = 5678;");
  fs.writeFileSync(
    at("src/main.ts"),
    'export * from "./eager.js"; export const load = () => import("./lazy.js");',
  );
  expect(build()).toEqual(BUILT);

  const main = fs.readFileSync(at("dist/main.js"), "utf8");
  expect([main.includes("1234"), main.includes("5678")]).toEqual([true, false]);
  expect(fs.readdirSync(at("dist/chunks"))).toEqual([expect.stringMatching(/^lazy-/)]);
});

test("fails on a type error every time", () => {
  const { at, build } = useSmallProject();
  fs.writeFileSync(at("src/main.ts"), 'export const answer: number = "one";');

  const failed = { status: 1, stderr: expect.stringContaining("TS2322") };
  expect([build(), build()]).toEqual([failed, failed]);
});
