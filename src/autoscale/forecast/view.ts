/** A forecast as JSON, to be charted. */

import { MINUTE_MS } from "../../time/units.ts";
import { BLOCK_MINUTES, blockOf, DAY_BLOCKS } from "./blocks.ts";
import { DAYS_NEEDED, type Forecaster } from "./forecaster.ts";

export interface ForecastPoint {
  readonly time: string;
  /** Both are the total CPU load in percent of one unit, so 250 takes two and a half. */
  readonly actual: number | null;
  readonly forecast: number | null;
}

export interface ForecastView {
  readonly isReady: boolean;
  readonly daysOfHistory: number;
  readonly daysNeeded: number;
  /** Every five minutes, from a day ago to a day ahead. */
  readonly points: readonly ForecastPoint[];
}

export function viewForecast(forecaster: Forecaster, nowMs: number): ForecastView {
  const first = blockOf(nowMs / MINUTE_MS) - DAY_BLOCKS;
  const rounded = (load: number) => (Number.isNaN(load) ? null : Number(load.toFixed(1)));
  return {
    isReady: forecaster.isReady,
    daysOfHistory: Math.floor(forecaster.daysOfHistory * 10) / 10,
    daysNeeded: DAYS_NEEDED,
    points: Array.from({ length: 2 * DAY_BLOCKS }, (_, index) => ({
      time: new Date((first + index) * BLOCK_MINUTES * MINUTE_MS).toISOString(),
      actual: rounded(forecaster.actual(first + index)),
      forecast: rounded(forecaster.forecast(first + index)),
    })),
  };
}
