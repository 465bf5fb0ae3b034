/** A simulation as one page of HTML, which runs no script and fetches nothing. */

import { MESSAGING_UNITS } from "../../../resources/namespace.ts";
import { DAY_MINUTES } from "../../../time/units.ts";
import { type Load, needOf, sliceLoad, UNIT_PERCENT } from "../../loads/load.ts";
import { countUnits, describeTime } from "../../setting/phrases.ts";
import type { Outcome, Played, Simulation } from "../simulate.ts";
import { allNotes, describeLoad, summaryRows } from "../summary.ts";
import { chart } from "./chart.ts";
import { html, type Markup } from "./markup.ts";
import { STYLE } from "./style.ts";

const HEADROOM = 1.1;

export function renderReport({ simulation, units }: Played, load: Load): string {
  const isHeld = (size: number) => units.some((course) => course.includes(size));
  const topUnits = HEADROOM * Math.max(simulation.cheapestFixed.units, ...MESSAGING_UNITS.filter(isHeld));
  const sections = simulation.outcomes.map((outcome, index) =>
    section(outcome, load, units[index] as Uint8Array, topUnits),
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Autoscale simulation</title>
${STYLE}
</head>
<body>
<main>
<h1>Autoscale simulation</h1>
<p>${describeLoad(simulation)} Times on this page are in UTC.</p>
${comparison(simulation)}
<ul class="notes">${allNotes(simulation).map((note) => html`<li>${note}</li>`)}</ul>
${sections}
</main>
</body>
</html>
`.source;
}

function comparison(simulation: Simulation): Markup {
  const rows = summaryRows(simulation);
  const bar = (kind: string, value: number, values: number[]) =>
    html`<td class="bars"><span class="bar ${kind}" style="width: ${Math.ceil((100 * value) / Math.max(1, ...values))}%"></span></td>`;
  const number = (value: number | undefined, digits = 0) =>
    html`<td class="number">${value?.toLocaleString("en-US", { minimumFractionDigits: digits }) ?? ""}</td>`;
  const [allHours, allMinutes] = [rows.map((row) => row.unitHours), rows.map((row) => row.overloadedMinutes)];
  const body = rows.map(
    ({ name, unitHours, cost, overloadedMinutes, actionCount }) =>
      html`<tr><th scope="row">${name}</th>${number(unitHours)}${number(cost, 2)}${bar("cost", unitHours, allHours)}
        ${number(overloadedMinutes)}${bar("overload", overloadedMinutes, allMinutes)}${number(actionCount)}</tr>`,
  );
  return html`<table><thead><tr><th>Setting</th><th class="number">Unit-hours</th><th class="number">Cost</th><td></td>
    <th class="number">Overloaded minutes</th><td></td><th class="number">Actions</th></tr></thead>
    <tbody>${body}</tbody></table>`;
}

function section(
  { name, initialUnits, actions }: Outcome,
  load: Load,
  units: Uint8Array,
  topUnits: number,
): Markup {
  const rows = actions.map(
    ({ time, from, to, reason }) =>
      html`<tr><td class="time">${time}</td><td class="time">${from} → ${to}</td><td>${reason}</td></tr>`,
  );
  return html`<section><h2>${name}</h2>
    <p class="legend"><span class="key needed"></span>Units needed<span class="key held"></span>Units held<span
      class="key overload"></span>Overloaded<span class="key"></span>No data</p>
    ${chart(`Units needed and held under ${name}`, load, units, topUnits)}
    ${worstDay(load, units, topUnits)}
    <details><summary>Actions: ${actions.length}, from a start at ${countUnits(initialUnits)}</summary>
    <table><thead><tr><th>Time</th><th>Units</th><th>Reason</th></tr></thead><tbody>${rows}</tbody></table>
    </details></section>`;
}

/** A long chart cannot show how late a scale-out came. */
function worstDay(load: Load, units: Uint8Array, topUnits: number): Markup {
  if (units.length <= 2 * DAY_MINUTES) return html``;
  const need = needOf(load);
  const overloads = Array.from({ length: Math.ceil(units.length / DAY_MINUTES) }, (_, day) => {
    const from = day * DAY_MINUTES;
    const held = units.subarray(from, from + DAY_MINUTES);
    return held.filter((count, minute) => (need[from + minute] as number) > count * UNIT_PERCENT).length;
  });
  const most = Math.max(...overloads);
  if (most === 0) return html``;

  const from = overloads.indexOf(most) * DAY_MINUTES;
  const day = sliceLoad(load, from, from + DAY_MINUTES);
  const title = `The worst day: ${most} minutes overloaded in the 24 hours from ${describeTime(day.startMs)}`;
  return html`<h3>${title}</h3>${chart(title, day, units.subarray(from, from + DAY_MINUTES), topUnits)}`;
}
