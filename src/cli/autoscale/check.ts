/** `busway autoscale check`. */

import { type CheckResult, checkDraft, invalid } from "../../autoscale/check/check.ts";
import { type Finding, SEVERITIES, type Severity } from "../../autoscale/check/finding.ts";
import type { WeekSchedule } from "../../autoscale/check/week.ts";
import { BuswayError } from "../../errors/busway-error.ts";
import { sentence, table } from "../layout.ts";
import { type Draft, openSettingFile, type TemplateFlags } from "./setting-file.ts";

interface PlacedFinding extends Finding {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

interface Checked extends CheckResult {
  readonly file: string;
  readonly findings: readonly PlacedFinding[];
}

export interface CheckReport {
  readonly findings: readonly PlacedFinding[];
  /** One for each setting that could be read. */
  readonly schedules: readonly (WeekSchedule & { readonly file: string })[];
}

export async function checkFiles(files: readonly string[], flags: TemplateFlags): Promise<CheckReport> {
  const results: Checked[] = [];
  for (const file of files) results.push(...(await checkFile(file, flags)));
  return {
    findings: results.flatMap(({ findings }) => findings),
    schedules: results.flatMap(({ file, schedule }) => (schedule ? { file, ...schedule } : [])),
  };
}

export function fails({ findings }: CheckReport, failOn: Severity): boolean {
  return findings.some(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failOn));
}

async function checkFile(file: string, flags: TemplateFlags): Promise<Checked[]> {
  const findDrafts = await openSettingFile(file, flags);
  try {
    return (await findDrafts()).map((draft) => checkOne(file, draft));
  } catch (error) {
    if (!(error instanceof BuswayError)) throw error;
    // A template's refusal begins with its own place.
    const [, line, column, reason = error.message] =
      /^(?::(\d+):(\d+))?: (.*)$/s.exec(error.message.replace(file, "")) ?? [];
    const position = line === undefined ? {} : { line: Number(line), column: Number(column) };
    return [{ file, findings: [{ ...invalid(reason), file, ...position }], schedule: null }];
  }
}

function checkOne(file: string, { json, locate, namespace }: Draft): Checked {
  const { findings, schedule } = checkDraft(json, { nowMs: Date.now(), declared: namespace });
  return { file, schedule, findings: findings.map((each) => ({ ...each, file, ...locate(each.path) })) };
}

export function describeCheck({ findings, schedules }: CheckReport): string {
  const counts = SEVERITIES.flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    const noun = severity === "info" ? "note" : severity;
    return count === 0 ? [] : `${count} ${noun}${count === 1 ? "" : "s"}`;
  });
  const summary = sentence(counts.length === 0 ? "No findings." : `${counts.join(", ")}.`);
  return [...findings.map(describeFinding), ...schedules.map(describeSchedule), summary].join("\n");
}

function describeFinding({ file, line, column, severity, code, path, message, fix }: PlacedFinding): string {
  const place = line === undefined ? file : `${file}:${line}:${column}`;
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("");
  const at = steps === "" ? "" : ` at ${steps.slice(1)}`;
  return [`${place}: ${severity} ${code}${at}`, `  ${message}`, `  Fix: ${fix}`].map(sentence).join("");
}

function describeSchedule({ file, timeZone, spans, fixedDates }: CheckReport["schedules"][number]): string {
  const dates = fixedDates.map((span) => {
    return { ...span, from: span.from.replace(":00.000", ""), until: span.until.replace(":00.000", "") };
  });
  const rows = table([...spans, ...dates], {
    FROM: ({ from }) => from,
    UNTIL: ({ until }) => until,
    UNITS: ({ minimum, maximum }) => (minimum === maximum ? minimum : `${minimum} to ${maximum}`),
    PROFILE: ({ profile }) => profile ?? "(none)",
  });
  return sentence(`The week of ${file}, in ${timeZone}:`) + rows;
}
