/** The report as Markdown, ready to paste into the docs. */

import { formatAmount, formatNumber } from "./figures.js";

function formatReading(reading, unit) {
  return reading && [formatAmount(reading.value, unit), reading.of].filter(Boolean).join(", ");
}

function formatGoal({ on, min, max }, unit) {
  if (on === "value") return `under ${formatAmount(max, unit)}`;
  if (on === "excess") return `within ${formatAmount(max, unit)}`;
  if (min === undefined) return `at most ${max}x`;
  return max === undefined ? `${min}x` : `${min}x to ${max}x`;
}

function formatResult({ met }, isJudged) {
  if (!isJudged || met === undefined) return undefined;
  return met ? "met" : "**missed**";
}

const COLUMNS = {
  Case: ({ label }) => label,
  Measured: ({ measured, unit }) => formatReading(measured, unit),
  "Compared with": ({ reference, unit }) => formatReading(reference, unit),
  Ratio: ({ ratio }) => ratio && `${formatNumber(ratio)}x`,
  Goal: ({ goal, unit }) => goal && formatGoal(goal, unit),
  Result: formatResult,
};

function table(figures, isJudged) {
  const cell = (column, figure) => COLUMNS[column](figure, isJudged) ?? "";
  const columns = Object.keys(COLUMNS).filter((column) => figures.some((figure) => cell(column, figure)));
  const rows = figures.map((figure) => columns.map((column) => cell(column, figure)));
  return [columns, columns.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function section(title, results, isJudged) {
  const figures = results.flatMap((result) => result.figures);
  const notes = figures.filter(({ note }) => note).map(({ label, note }) => `${label}: ${note}`);
  const failures = results
    .filter(({ error }) => error)
    .map(({ name, error }) => `**FAILED** ${name}: ${error}`);
  return [`### ${title}`, ...(figures.length > 0 ? [table(figures, isJudged)] : []), ...notes, ...failures];
}

function conditions({ machine, peerVersions, settings }) {
  const sentences = [
    `${machine.cpu}, ${machine.cores} cores, ${machine.memoryGib} GiB;`,
    `${[`Linux ${machine.kernel}`, `Node ${machine.node}`, ...peerVersions].join(", ")}.`,
    `Medians of ${settings.rounds}; a timed run sends for ${settings.seconds} s.`,
  ];
  if (settings.scale < 1) sentences.push(`Sizes are scaled by ${settings.scale}, so no goal is judged.`);
  return sentences.join(" ");
}

export function toMarkdown(report) {
  const titles = [...new Set(report.results.map((result) => result.table))];
  const sections = titles.flatMap((title) => {
    const results = report.results.filter((result) => result.table === title);
    return section(title, results, report.settings.scale === 1);
  });
  return [conditions(report), ...sections].join("\n\n");
}
