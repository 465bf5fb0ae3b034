/** What `az monitor metrics list` and `az monitor activity-log list` print, and their REST replies. */

import { parse as parseLeniently, printParseErrorCode, visit } from "jsonc-parser";
import { configFileErrors } from "../../errors/config-file.ts";
import { loadErrors, type Place } from "../../errors/loads.ts";
import { parseDuration } from "../../resources/duration.ts";
import { excessOf } from "../../resources/json-bounds.ts";
import { MINUTE_MS } from "../../time/units.ts";
import { member } from "../setting/member.ts";
import { textOf } from "./layout.ts";
import { measureOf, UNITS } from "./measures.ts";
import { NumberColumn } from "./numbers.ts";
import type { Cell, ReadingOptions, Series } from "./recording.ts";
import { TimeColumn, type Times } from "./time-column.ts";

/** A file of the largest size has about six million, at 22 bytes for each number and its name. */
const VALUES_MAX = 10_000_000;
const LENIENCE = { allowTrailingComma: true };
const AGGREGATIONS = ["average", "maximum", "minimum", "total", "count"] as const;

export function readAzureJson(file: string, text: string, options: ReadingOptions): Series[] {
  const root = parse(file, text);
  const list = Array.isArray(root) ? root : (member(root, "value") ?? member(root, "records") ?? [root]);
  const items = listOf(list);
  const metrics = items.filter((item) => member(item, "timeseries") !== undefined);
  if (metrics.length === 0) return [readScaleEvents(file, items, options)];
  const interval = minutesOf(member(root, "interval"));
  return metrics.flatMap((metric) => readMetric(file, metric, interval, options));
}

/** The lenient parser is many times slower, and says where a fault is. */
function parse(file: string, text: string): unknown {
  const excess = excessOf(text, VALUES_MAX);
  if (excess) throw loadErrors.jsonExcess(file, excess);
  try {
    return JSON.parse(text);
  } catch {
    return parseEdited(file, text);
  }
}

function parseEdited(file: string, text: string): unknown {
  // Left to itself the parser goes on after a fault, and keeps a record of each.
  visit(
    text,
    {
      onError(code, _offset, _length, line, column) {
        throw configFileErrors.syntax(file, printParseErrorCode(code), {
          line: line + 1,
          column: column + 1,
        });
      },
    },
    LENIENCE,
  );
  return parseLeniently(text, [], LENIENCE);
}

function readMetric(
  file: string,
  metric: unknown,
  interval: number | undefined,
  options: ReadingOptions,
): Series[] {
  const measure = measureOf(nameOf(metric));
  const id = textOf(member(metric, "id") as Cell);
  const [resourceId] = /^\/subscriptions\/.*\/Microsoft\.ServiceBus\/namespaces\/[^/]+/i.exec(id) ?? [];

  return listOf(member(metric, "timeseries")).flatMap((series) => {
    const points = listOf(member(series, "data"));
    const cellsOf = (key: string) => points.map((point) => member(point, key) as Cell);
    const placeOf = (index: number) => ({ file, item: `${measure.label}, point ${index + 1}` });
    const times = readTimes(cellsOf("timeStamp"), options, placeOf);
    const pairs = listOf(member(series, "metadatavalues")).map((pair) => {
      return [nameOf(pair).toLowerCase(), textOf(member(pair, "value") as Cell).toLowerCase()];
    });
    const spacing = ((times.timesMs[1] as number) - (times.timesMs[0] as number)) / MINUTE_MS;
    const common = { ...measure, ...times, file, resourceId, dimensions: Object.fromEntries(pairs) };

    return AGGREGATIONS.flatMap((aggregation) => {
      const values = readNumbers(cellsOf(aggregation), placeOf);
      if (values.every(Number.isNaN)) return [];
      return {
        ...common,
        aggregation,
        values,
        intervalMinutes: interval ?? Math.max(1, Math.round(spacing) || 1),
      };
    });
  });
}

/** The units held, from the activity log, autoscale's diagnostic records, or `busway autoscale history`. */
function readScaleEvents(file: string, events: readonly unknown[], options: ReadingOptions): Series {
  const first = (object: unknown, ...keys: string[]) =>
    keys.map((key) => member(object, key)).find((value) => value !== undefined);
  const hasFailed = (event: unknown) => {
    const status = first(event, "status", "resultType", "outcome");
    return /^failed$/i.test(String(member(status, "value") ?? status));
  };
  const failures = new Set(events.filter(hasFailed).map((event) => member(event, "correlationId") ?? event));

  const changes = events.flatMap((event) => {
    const details = first(event, "properties", "property") ?? event;
    const from = Number(first(details, "OldInstancesCount", "currentInstanceCount", "from"));
    const to = Number(first(details, "NewInstancesCount", "newInstanceCount", "to"));
    // An evaluation names the units that it would like, whether or not they follow.
    const isAction = !/Evaluation|Flapping/i.test(JSON.stringify(member(event, "operationName") ?? ""));
    const isMade = from > 0 && to > 0 && isAction && !failures.has(member(event, "correlationId") ?? event);
    return isMade ? { from, to, time: first(event, "eventTimestamp", "time") as Cell } : [];
  });
  if (changes.length === 0) throw loadErrors.unknownJson(file);

  const placeOf = (index: number) => ({ file, item: `scale action ${index + 1}` });
  const { timesMs } = readTimes(
    changes.map(({ time }) => time),
    options,
    placeOf,
  );
  const firstMs = timesMs.reduce((least, each) => Math.min(least, each));
  const before = changes[timesMs.indexOf(firstMs)]?.from as number;
  return {
    label: "the activity log",
    name: UNITS,
    metric: UNITS,
    file,
    dimensions: {},
    timesMs: [firstMs - MINUTE_MS, ...timesMs],
    values: [before, ...changes.map(({ to }) => to)],
  };
}

function readTimes(
  cells: readonly Cell[],
  options: ReadingOptions,
  placeOf: (index: number) => Place,
): Times {
  const column = new TimeColumn(placeOf);
  const bad = cells.findIndex((cell, index) => !column.add(cell, index));
  if (bad >= 0) throw loadErrors.badTime(placeOf(bad), cells[bad]);
  return column.finish(options);
}

function readNumbers(cells: readonly Cell[], placeOf: (index: number) => Place): Float64Array {
  const column = new NumberColumn({ decimalMark: "point", hasSemicolons: false, isPercent: false, placeOf });
  for (const [index, cell] of cells.entries()) column.add(cell, index);
  return column.finish();
}

function nameOf(object: unknown): string {
  const name = member(object, "name");
  return textOf((member(name, "value") ?? name) as Cell);
}

/** `PT1H`, or as older versions of `az` print it, `1:00:00` and `1 day, 0:00:00`. */
function minutesOf(interval: unknown): number | undefined {
  const text = textOf(interval as Cell);
  const [, days = 0, hours, minutes] = /^(?:(\d+) days?, )?(\d+):(\d\d):\d\d$/.exec(text) ?? [];
  const ms = hours
    ? ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * MINUTE_MS
    : parseDuration(text);
  return ms ? Math.max(1, Math.round(ms / MINUTE_MS)) : undefined;
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
