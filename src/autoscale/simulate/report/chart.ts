/** The units needed and the units held over a stretch of the load, as SVG. */

import { MESSAGING_UNITS } from "../../../resources/namespace.ts";
import { MINUTE_MS } from "../../../time/units.ts";
import { type Load, needOf, UNIT_PERCENT } from "../../loads/load.ts";
import { describeTime } from "../../setting/phrases.ts";
import { html, type Markup } from "./markup.ts";

const PLOT = { left: 34, top: 22, width: 1040, height: 200 };
const TICK_MINUTES = [5, 15, 60, 180, 360, 720, 1440, 2880, 10_080, 20_160, 40_320, 80_640, 161_280, 524_160];
const TICKS_MAX = 9;

/** The minutes that share one step of the chart. It shows their peak, so that no spike is lost. */
interface Column {
  readonly from: number;
  readonly to: number;
  /** In units. Undefined if they are all a gap. */
  readonly needed: number | undefined;
  readonly held: number;
  readonly overloadedMinutes: number;
}

/** `topUnits` is shared by charts that are to be compared. */
export function chart(label: string, load: Load, units: Uint8Array, topUnits: number): Markup {
  const { left, top, width, height } = PLOT;
  const x = (minute: number) => Number((left + (minute * width) / units.length).toFixed(1));
  const y = (count: number) => Number((top + height * (1 - Math.min(count / topUnits, 1))).toFixed(1));
  const columns = columnsOf(needOf(load), units);
  const steps = (heightOf: (column: Column) => number) =>
    columns.map((column) => `V${y(heightOf(column))}H${x(column.to)}`).join("");
  const band = (kind: string, { from, to }: Column, tip: string, bandTop: number, bandHeight: number) =>
    html`<rect class="${kind}" x="${x(from)}" y="${bandTop}" width="${Math.max(x(to) - x(from), 1.5).toFixed(1)}"
      height="${bandHeight}"><title>${describeTime(load.startMs + from * MINUTE_MS)}: ${tip}</title></rect>`;

  const levels = [0, ...MESSAGING_UNITS.filter((size) => size <= topUnits)].map(
    (size) => html`<path class="grid" d="M${left} ${y(size)}h${width}"/>
      <text x="${left - 8}" y="${y(size) + 4}" text-anchor="end">${size}</text>`,
  );
  const ticks = ticksOf(load.startMs, units.length).map(
    ({ minute, text }) => html`<path class="grid" d="M${x(minute)} ${top + height}v5"/>
      <text x="${x(minute)}" y="${top + height + 20}" text-anchor="middle">${text}</text>`,
  );
  const bands = columns.flatMap((column) => {
    if (column.needed === undefined) return band("gap", column, "no data", top, height);
    const { overloadedMinutes } = column;
    return overloadedMinutes > 0
      ? band("overload", column, `${overloadedMinutes} min overloaded`, 4, 12)
      : [];
  });
  return html`<svg viewBox="0 0 1120 250" role="img" aria-label="${label}">${levels}${ticks}${bands}
    <path class="needed" d="M${left} ${y(0)}${steps(({ needed = 0 }) => needed)}V${y(0)}Z"/>
    <path class="held" d="M${left} ${y(columns[0]?.held ?? 0)}${steps(({ held }) => held)}"/></svg>`;
}

function columnsOf(need: Float64Array, units: Uint8Array): Column[] {
  const minutesEach = Math.ceil(units.length / PLOT.width);
  const columns: Column[] = [];
  for (let from = 0; from < units.length; from += minutesEach) {
    const to = Math.min(from + minutesEach, units.length);
    let [peak, held, overloadedMinutes] = [-1, 0, 0];
    for (let minute = from; minute < to; minute++) {
      const needed = (need[minute] as number) / UNIT_PERCENT;
      if (needed > peak) peak = needed;
      if (needed > (units[minute] as number)) overloadedMinutes++;
      held = Math.max(held, units[minute] as number);
    }
    columns.push({ from, to, needed: peak < 0 ? undefined : peak, held, overloadedMinutes });
  }
  return columns;
}

function ticksOf(startMs: number, minutes: number): { minute: number; text: string }[] {
  const every = TICK_MINUTES.find((each) => minutes / each <= TICKS_MAX) ?? minutes;
  const start = startMs / MINUTE_MS;
  const ticks = [];
  for (let at = Math.ceil(start / every) * every; at <= start + minutes; at += every) {
    const time = describeTime(at * MINUTE_MS);
    ticks.push({ minute: at - start, text: at % 1440 === 0 ? time.slice(0, 10) : time.slice(11, 16) });
  }
  return ticks;
}
