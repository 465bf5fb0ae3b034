import { readFileSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { expect, test } from "vitest";
import { ROOT } from "./support.ts";

const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
const namesWhere = (isWanted) => Object.keys(packages).filter((folder) => isWanted(packages[folder], folder));

test("every production dependency runs on the oldest Node that Busway supports", () => {
  const oldest = semver.minVersion(packages[""].engines.node);
  expect(namesWhere(({ dev, engines }) => !dev && !semver.satisfies(oldest, engines?.node ?? "*"))).toEqual(
    [],
  );
});

test("the binaries of every platform are locked", () => {
  const isLocked = (name) => Object.keys(packages).some((folder) => folder.endsWith(`node_modules/${name}`));
  const optional = Object.values(packages).flatMap((entry) => Object.keys(entry.optionalDependencies ?? {}));

  expect(optional).toContain("@lmdb/lmdb-win32-x64");
  expect(optional.filter((name) => !isLocked(name))).toEqual([]);
});

test("each package is locked by its hash, and names no registry", () => {
  expect(namesWhere(({ resolved, integrity }, folder) => folder !== "" && (resolved || !integrity))).toEqual(
    [],
  );
});
