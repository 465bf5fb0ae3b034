import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeNamespace } from "../../src/resources/namespace.ts";
import { readAmount, showAmount, writeAmount } from "../../src/resources/quotas/amounts.ts";
import { explain } from "../../src/resources/quotas/explain.ts";
import { limitOf } from "../../src/resources/quotas/limits.ts";
import { PACKS, presetQuota, QUOTA_PRESETS } from "../../src/resources/quotas/packs.ts";
import { QUOTA_NAMES, QUOTAS, quotaLabel } from "../../src/resources/quotas/table.ts";
import { refusalOf } from "../resources/refusal.ts";

const withTags = (tags) => describeNamespace({ name: "shop", tags }, () => "key");

/** Aligned, as the formatter leaves it. */
function markdownTable([header, ...rows]) {
  const widths = header.map((_, at) => Math.max(...[header, ...rows].map((cells) => `${cells[at]}`.length)));
  const line = (cells) => `| ${cells.map((cell, at) => `${cell}`.padEnd(widths[at])).join(" | ")} |\n`;
  return [header, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("");
}

function quotaRow(name) {
  const { title, tag, unit, defaults, isPerUnit, min = 0, max = Infinity, inapplicable } = QUOTAS[name];
  const [basic, standard, premium] = Object.values(defaults).map((amount) => showAmount(amount, unit));
  const setting = inapplicable
    ? [`no: ${inapplicable}`, ""]
    : [`${showAmount(min, unit)} to ${showAmount(max, unit)}`, `\`${tag}\``];
  return [
    `\`${quotaLabel(name)}\``,
    title,
    basic,
    standard,
    isPerUnit ? `${premium} a unit` : premium,
    ...setting,
  ];
}

function packRow({ size }) {
  const quotas = QUOTA_PRESETS.map((preset) => presetQuota(preset, size));
  return [
    size || "none",
    ...quotas.map(({ limit, isOwnChoice }) => showAmount(limit, "count") + (isOwnChoice ? "\\*" : "")),
  ];
}

test("the docs show the table of quotas", async () => {
  const page = new URL("../../docs/quotas.md", import.meta.url);
  const tables = {
    table: [
      ["Quota", "Limits", "Basic", "Standard", "Premium", "May be set", "Tag"],
      ...QUOTA_NAMES.map(quotaRow),
    ],
    packs: [["Pack", "`original`", "`flat`", "`current` (default)"], ...PACKS.map(packRow)],
  };
  const written = readFileSync(page, "utf8").replace(
    /(<!-- (table|packs)\b.*?-->\n).*?(<!-- end)/gs,
    (_, start, name, end) => `${start}\n${markdownTable(tables[name])}\n${end}`,
  );
  expect(written).toMatch(/^\| `connections` +\|/m);
  await expect(written).toMatchFileSnapshot(fileURLToPath(page));
});

test.each([
  ["count", " 5,000 ", 5000],
  ["count", "10_000", 10_000],
  ["count", "Unlimited", Infinity],
  ["bytes", "1.5 gb", 1.5 * 2 ** 30],
  ["bytes", "256KiB", 262_144],
  ["ms", "10m", 600_000],
  ["ms", "pt90s", 90_000],
])("a %s may be written %j", (unit, text, amount) => {
  expect(readAmount("limit", text, { unit })).toBe(amount);
});

test.each([
  ["count", ["-1", -1, 1.5, "", "5.000", "5,00", "1e3", "10MB", "9".repeat(20), true, [5]]],
  ["bytes", ["1024", 1024, "1,5GB", "2 min"]],
  ["ms", ["60", "P1Y2", "5KB"]],
])("a %s that is wrong or ambiguous is refused with the allowed values", (unit, values) => {
  for (const value of values) {
    expect(refusalOf(() => readAmount("limit", value, { unit })).message).toMatch(/must be a .* from 0 up/);
  }
});

test("every amount is read back as it was written", () => {
  const unit = fc.constantFrom("count", "bytes", "ms");
  const property = fc.property(unit, fc.nat(), fc.constantFrom(1, 1000, 1024, 2 ** 20), (unit, n, factor) => {
    expect(readAmount("limit", writeAmount(n * factor, unit), { unit })).toBe(n * factor);
  });
  fc.assert(property, { seed: 5 });
});

test("tags ignore case, and those of others are kept as they are", () => {
  const tags = {
    "BUSWAY.connectionquota": "7",
    "Cost Centre": "a/b",
    "hidden-link:/subscriptions/1": "Resource",
  };
  const namespace = withTags(tags);
  expect(namespace.tags).toEqual(tags);
  expect(limitOf(namespace, "connections", "original")).toEqual({ limit: 7, source: "custom" });
});

test.each([
  [{ "busway.connectionQuota": "-5" }, "a whole number from 0 up"],
  [{ "busway.conectionQuota": "5" }, "Did you mean 'busway.connectionQuota'?"],
  [{ "busway.connectionPack": "many" }, "5, 25, 100, 500 or a custom size"],
  [{ "busway.quotaPreset": "old" }, "original, flat or current"],
  [{ "busway.messageSizeQuota": "1GB" }, "from 1 KB to 100 MB"],
  [{ a: "1", A: "2" }, "given twice"],
  [{ a: {} }, "must be text"],
])("the tags %j are refused", (tags, text) => {
  expect(refusalOf(() => withTags(tags)).message).toContain(text);
});

test.each([
  [0, 50, "--connection-pack 5"],
  [5, 60, "--connection-pack 25"],
  [100, 210, "The pack of 500 allows 835. Raise it with: busway namespace update shop --connection-pack 500"],
  [300, 300, "--connection-pack 500"],
  [500, 835, "Set a custom quota with: busway namespace update shop --connection-quota 1670"],
  [900, 900, "Set a custom quota"],
])("under the original preset a pack of %i allows %i", (pack, limit, cure) => {
  const namespace = withTags({ "busway.connectionPack": pack });
  expect(limitOf(namespace, "connections", "original").limit).toBe(limit);
  expect(explain(namespace, "original", "connections", { use: limit })).toContain(cure);
});
