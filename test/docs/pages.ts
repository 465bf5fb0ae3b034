/** The project's Markdown pages, split into prose and code. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../package/support.ts";

const FENCED_BLOCK = /^```(\w*)\n(.*?)^```$/gms;
const CODE_SPAN = /`([^`]+)`/g;

export const PAGE_PATHS = [".", "docs", "test/interop"].flatMap((folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name)),
);

export function readPage(path: string) {
  const text = readFileSync(join(ROOT, path), "utf8").replaceAll("\r\n", "\n");
  const prose = text.replace(FENCED_BLOCK, "");
  return {
    blocks: [...text.matchAll(FENCED_BLOCK)].map(([, language, code]) => ({ language, code })),
    spans: [...prose.matchAll(CODE_SPAN)].map(([, code]) => code.replaceAll("\n", " ")),
    links: [...prose.replace(CODE_SPAN, "").matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target),
    anchors: [...prose.matchAll(/^#+ (.*)$/gm)].map(([, heading]) => anchorOf(heading)),
  };
}

/** As GitHub makes it. */
function anchorOf(heading: string) {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\d _-]/gu, "")
    .replaceAll(" ", "-");
}
