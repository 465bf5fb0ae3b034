import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../package/support.ts";
import { PAGE_PATHS, readPage } from "./pages.ts";

function resolves(link: string, page: string) {
  const [file, anchor] = link.split("#");
  const path = file === "" ? page : join(dirname(page), file);
  if (!existsSync(join(ROOT, path))) return false;
  return anchor === undefined || readPage(path).anchors.includes(anchor);
}

test("every relative link and anchor resolves", () => {
  const broken = PAGE_PATHS.flatMap((page) =>
    readPage(page)
      .links.filter((link) => !URL.canParse(link) && !resolves(link, page))
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("a missing file or heading does not resolve", () => {
  expect(resolves("cli.md#the-host-api", "docs/testing.md")).toBe(true);
  expect(resolves("cli.md#the-guest-api", "docs/testing.md")).toBe(false);
  expect(resolves("cli.md", "README.md")).toBe(false);
});

test("the README leads to every page of the manual", () => {
  const linked = readPage("README.md").links.map((link) => join(link.split("#")[0]));
  expect(PAGE_PATHS.filter((page) => dirname(page) === "docs" && !linked.includes(page))).toEqual([]);
});
