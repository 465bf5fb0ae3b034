/** `busway autoscale simulate`. */

import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { sizesWithin } from "../../autoscale/check/sizes.ts";
import { advisedResource } from "../../autoscale/setting/advised.ts";
import type { CooldownReading } from "../../autoscale/setting/cooldown-tag.ts";
import { countUnits } from "../../autoscale/setting/phrases.ts";
import type { SettingResource } from "../../autoscale/setting/setting.ts";
import { contenderOf, type Outcome, type Simulation, simulate } from "../../autoscale/simulate/simulate.ts";
import { allNotes, describeLoad, summaryRows } from "../../autoscale/simulate/summary.ts";
import { commandErrors } from "../../errors/host.ts";
import { simulationErrors } from "../../errors/simulation.ts";
import { templateErrors } from "../../errors/templates.ts";
import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { readPrices } from "../../resources/prices.ts";
import { sentence, table } from "../layout.ts";
import { type LoadFlags, loadFor } from "./load-source.ts";
import { readSettingFiles, type SettingInFile, type TemplateFlags } from "./setting-file.ts";

interface Flags extends LoadFlags, TemplateFlags {
  readonly metricDelay?: number;
  readonly cooldownReading?: CooldownReading;
  readonly price?: string;
  readonly report?: string;
  readonly adaptive?: boolean;
  readonly min?: string;
  readonly max?: string;
}

export async function simulateFiles(files: readonly string[], flags: Flags): Promise<Simulation> {
  const { metricDelay: delayMinutes, cooldownReading, price, report } = flags;
  const { unitHour } = readPrices(undefined, price === undefined ? {} : { unitHour: price });
  const inputs = [...files, ...(flags.load ?? []), flags.activityLog, flags.parameters];
  if (
    report !== undefined &&
    inputs.some((file) => file !== undefined && resolve(file) === resolve(report))
  ) {
    throw simulationErrors.reportOverInput(report);
  }

  const settings = await readSettingFiles(files, flags);
  const adaptive = adaptiveFor(flags, settings);
  const assembled = await loadFor(
    flags,
    settings.map(({ resource }) => resource.setting),
  );
  const contenders = settings.map((each) =>
    contenderOf(nameOf(each, settings), each.resource, assembled.load, { delayMinutes, cooldownReading }),
  );
  if (adaptive) contenders.unshift(contenderOf("Adaptive mode", adaptive, assembled.load, {}));
  const played = simulate(assembled, contenders, unitHour);
  if (report !== undefined) {
    const { renderReport } = await import("../../autoscale/simulate/report/report.ts");
    await writeFile(report, renderReport(played, assembled.load)).catch((error) => {
      throw templateErrors.cannotWrite(report, String(error.code));
    });
  }
  return played.simulation;
}

/** Its bounds are the widest of the settings' profiles, unless the flags give others. */
function adaptiveFor(flags: Flags, settings: readonly SettingInFile[]): SettingResource | undefined {
  if (!flags.adaptive) {
    if (settings.length === 0) throw commandErrors.usage("Give a file with a setting, or --adaptive.");
    if ((flags.min ?? flags.max) !== undefined)
      throw commandErrors.usage("--min and --max go with --adaptive.");
    return undefined;
  }
  const profiles = settings.flatMap(({ resource }) => resource.setting.profiles);
  const allowed = profiles.flatMap(({ capacity }) => sizesWithin(capacity));
  const sizes = allowed.length > 0 ? allowed : MESSAGING_UNITS;
  const bounds = { minimum: flags.min ?? Math.min(...sizes), maximum: flags.max ?? Math.max(...sizes) };
  return advisedResource({ ...bounds, adaptive: true }, { name: "simulated" });
}

function nameOf(setting: SettingInFile, all: readonly SettingInFile[]): string {
  const siblings = all.filter(({ file }) => file === setting.file);
  if (siblings.length === 1) return setting.file;
  return `${setting.file} (${setting.resource.name ?? siblings.indexOf(setting) + 1})`;
}

/** The first setting's fields are at the top, and the others' in `compared`. */
export function simulationJson({ outcomes: [first, ...compared], ...rest }: Simulation): object {
  return { ...first, compared, ...rest, notes: [...rest.notes, ...(first?.notes ?? [])] };
}

/** The summary comes last, where a long list of actions leaves it in view. */
export function describeSimulation(simulation: Simulation, report: string | undefined): string {
  const summary = table(summaryRows(simulation), {
    SETTING: ({ name }) => name,
    "UNIT-HOURS": ({ unitHours }) => unitHours,
    COST: ({ cost }) => cost.toFixed(2),
    "OVERLOADED MINUTES": ({ overloadedMinutes }) => overloadedMinutes,
    ACTIONS: ({ actionCount }) => actionCount,
  });
  const notes = [describeLoad(simulation), ...allNotes(simulation)];
  if (report !== undefined) notes.push(`Wrote ${report}.`);
  return [...simulation.outcomes.map(describeActions), notes.map(sentence).join(""), summary].join("\n");
}

function describeActions({ name, initialUnits, actions }: Outcome): string {
  const start = `${name} starts at ${countUnits(initialUnits)}`;
  if (actions.length === 0) return sentence(`${start}, and stays there.`);
  const rows = table(actions, {
    TIME: ({ time }) => time,
    FROM: ({ from }) => from,
    TO: ({ to }) => to,
    REASON: ({ reason }) => reason,
  });
  return sentence(`${start}.`) + rows;
}
