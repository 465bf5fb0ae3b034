import { BuswayError } from "./busway-error.ts";

const argument = (text: string) => new BuswayError("argument", text);

/** Refusals of questions about metrics and usage. */
export const metricErrors = {
  unknownMetric: (name: string, known: readonly string[]) =>
    argument(`There is no metric '${name}'. The metrics are ${known.join(", ")}.`),
  unknownDimension: (metric: string, name: string, known: readonly string[]) =>
    argument(`The metric ${metric} has no dimension '${name}'. It has ${known.join(", ") || "none"}.`),
  badInterval: () => argument("An interval must be a whole number of minutes, such as 5m, 1h or PT15M."),
  endBeforeStart: () => argument("The period ends before it starts."),
  tooManyPoints: (max: number) =>
    argument(
      `The answer would have over ${max} points. Ask for a longer interval, a shorter period or fewer series.`,
    ),
  badSpeed: (value: unknown, max: number) =>
    new BuswayError("setup", `--autoscale-speed must be a number from 1 to ${max}, not '${value}'.`),
};
