/** `busway autoscale tune`. */

import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { readTuneOptions } from "../../autoscale/tune/read-options.ts";
import { tune } from "../../autoscale/tune/tune.ts";
import type { Figures } from "../../autoscale/tune/tuning.ts";
import { type TuningView, viewTuning } from "../../autoscale/tune/view.ts";
import { templateErrors } from "../../errors/templates.ts";
import { tuningErrors } from "../../errors/tuning.ts";
import { readPrices } from "../../resources/prices.ts";
import { sentence, table } from "../layout.ts";
import { describeProfiles } from "./layouts.ts";
import { type LoadFlags, loadFor } from "./load-source.ts";
import { readSettingFiles, type SettingInFile, type TemplateFlags } from "./setting-file.ts";

interface Flags extends LoadFlags, TemplateFlags {
  readonly out?: string;
  readonly min?: string;
  readonly max?: string;
  readonly budget?: string;
  readonly maxOverload?: string;
  readonly scheduleZone?: string;
  readonly price?: string;
}

export async function tuneFile(file: string, flags: Flags, showsProgress: boolean): Promise<TuningView> {
  const { out, price } = flags;
  const { unitHour } = readPrices(undefined, price === undefined ? {} : { unitHour: price });
  const inputs = [file, ...(flags.load ?? []), flags.activityLog, flags.parameters];
  if (out !== undefined && inputs.some((input) => input !== undefined && resolve(input) === resolve(out))) {
    throw tuningErrors.outOverInput(out);
  }
  const timeZone = flags.scheduleZone ?? flags.timeZone;
  const options = readTuneOptions({ ...flags, minimum: flags.min, maximum: flags.max, timeZone }, unitHour);

  const settings = await readSettingFiles([file], flags);
  if (settings.length > 1) throw tuningErrors.severalSettings(settings.length);
  const { resource: present } = settings[0] as SettingInFile;
  const { load, notes } = await loadFor(flags, [present.setting]);
  const tuning = tune(
    { present, load, options, nowMs: Date.now() },
    showsProgress ? showProgress : undefined,
  );

  const isPlaceholder = present.setting.targetResourceUri?.includes("<") ?? false;
  const unnamed =
    "The target's name is a parameter with no value. Pass it with --param before deploying to Azure.";
  const view = viewTuning(tuning, unitHour, isPlaceholder ? [...notes, unnamed] : notes);
  if (out !== undefined) {
    await writeFile(out, `${JSON.stringify(view.resource, undefined, 2)}\n`).catch((error) => {
      throw templateErrors.cannotWrite(out, String(error.code));
    });
  }
  return view;
}

/** A terminal gets one line that is rewritten, and a log a line for each step. */
function showProgress(done: number): void {
  const text = `Tuning: ${Math.round(done * 100)}%`;
  if (process.stderr.isTTY) process.stderr.write(done < 1 ? `\r${text}` : "\r\u001b[K");
  else process.stderr.write(`${text}\n`);
}

export function describeTuning(view: TuningView, out: string | undefined): string {
  const { fitted, heldOut, resource } = view;
  const cost = ({ unitHoursPerMonth }: Figures) => Math.round(unitHoursPerMonth * view.unitHourPrice);
  const overload = (figures: Figures) => `${figures.overloadedMinutes} (${figures.overloadedPercent}%)`;
  const period = ({ from, until }: typeof fitted) => `${from.slice(0, 10)} to ${until.slice(0, 10)}`;

  const tradeOff = table(view.tradeOff, {
    "COST A MONTH": cost,
    "OVERLOADED MINUTES": (row) => overload(row) + (row.isChosen ? "  <- chosen" : ""),
  });
  const cases = table(heldOut.cases, {
    DELAY: ({ delayMinutes }) => `${delayMinutes} min`,
    COOLDOWN: ({ cooldownReading }) => cooldownReading,
    "COST A MONTH": ({ present, tuned }) => `${cost(present)} -> ${cost(tuned)}`,
    "OVERLOADED MINUTES": ({ present, tuned }) => `${overload(present)} -> ${overload(tuned)}`,
  });
  const closing = [
    ...view.notes,
    ...view.findings.map(({ severity, message }) => `Check, ${severity}: ${message}`),
    out === undefined
      ? "Nothing was written: --out names a file."
      : `Wrote ${out}, whose target is ${resource.properties.targetResourceUri ?? "not named"}.`,
    view.summary,
  ];
  return [
    describeProfiles(resource),
    sentence(`The best of ${view.settingsTried} settings, at worst, from ${period(fitted)}:`) +
      tradeOff +
      sentence(`The present one: ${cost(fitted.present)} a month, ${overload(fitted.present)} overloaded.`),
    sentence(`Present -> tuned, from ${period(heldOut)}, which was held out:`) + cases,
    [...new Set(closing)].map(sentence).join(""),
  ].join("\n");
}
