import { argument, BuswayError, setup } from "./busway-error.ts";
import { ResourceError } from "./resources.ts";

/** Refusals of questions about metrics and usage. */
export const metricErrors = {
  unknownMetric: (name: string, known: readonly string[]) =>
    argument(`There is no metric '${name}'. The metrics are ${known.join(", ")}.`),
  unknownDimension: (metric: string, name: string, known: readonly string[]) =>
    argument(`The metric ${metric} has no dimension '${name}'. It has ${known.join(", ") || "none"}.`),
  noMetricFits: (dimensions: readonly string[]) =>
    argument(
      `No metric can be filtered by '${dimensions.join("' and '")}'. Most have the dimension EntityName.`,
    ),
  badInterval: () => argument("An interval must be a whole number of minutes, such as 5m, 1h or PT15M."),
  endBeforeStart: () => argument("The period ends before it starts."),
  tooManyPoints: (max: number) =>
    argument(
      `The answer would have over ${max} points. Ask for a longer interval, a shorter period or fewer series.`,
    ),
  badTime: (name: string, text: string) =>
    argument(
      `'${name}' must be a time such as 2030-01-31T09:00Z, or how long ago, such as 90m or 2d; not '${text}'.`,
    ),
  badFilter: (text: string) =>
    argument(`A filter is Dimension=value or Dimension!=value, with commas between values; not '${text}'.`),
  badMonth: (text: string) =>
    argument(`A month is written as 2030-01, or is 'this' or 'last'; not '${text}'.`),
  unknownPrice: (source: string, known: readonly string[]) =>
    new ResourceError(`No price is named by ${source}. The prices are ${known.join(", ")}.`),
  badPrice: (source: string, value: unknown) =>
    new ResourceError(
      `The price in ${source} must be an amount such as 0.93 or 1200, with no thousands mark; not '${value}'.`,
    ),
  wrongScrapeToken: () =>
    new BuswayError(
      "unauthorized",
      "Send 'Authorization: Bearer TOKEN', with what 'busway metrics --scrape-token' prints.",
    ),
  badOption: (flag: string, value: unknown, max: number) =>
    setup(`${flag} must be a number from 1 to ${max}, not '${value}'.`),
};
