/** A long table has a row for each time and series, and key columns that say which series. */

import { METRICS } from "../../metrics/catalogue.ts";
import { type Layout, textOf } from "./layout.ts";
import { measureOf } from "./measures.ts";
import type { Measure, Row } from "./recording.ts";

const DIMENSIONS = new Set(
  Object.values(METRICS).flatMap(({ dimensions }) => dimensions.map((name) => name.toLowerCase())),
);
const METRIC_HEADING = /^(?:metric(?:name)?|name|series|measure|counter)$/;
const ENTITY_HEADING = /^(?:entity(?:name)?|queuename|topicname)$/;
/** Above numbers, these head a queue's length. */
const LOOSE_ENTITY_HEADING = /^(?:queue|topic)$/;
const METRIC = "metric";

export interface Group {
  readonly measure?: Measure;
  readonly dimensions: Record<string, string>;
  /** Among the rows that were added. Undefined for all of them. */
  readonly positions?: number[];
}

export class RowGroups {
  readonly #keys: readonly { readonly column: number; readonly name: string }[];
  readonly #groups = new Map<string, Group>();
  #count = 0;

  constructor({ headings, textColumns }: Layout) {
    this.#keys = headings.flatMap((heading, column) => {
      const name = keyName(heading.toLowerCase().replace(/[^a-z]/g, ""), textColumns.includes(column));
      return name === undefined ? [] : { column, name };
    });
  }

  isKey(column: number): boolean {
    return this.#keys.some((key) => key.column === column);
  }

  add(row: Row): void {
    if (this.#keys.length === 0) return;
    const key = this.#keys.map(({ column }) => textOf(row[column])).join("\n");
    const group = this.#groups.get(key) ?? this.#groupOf(row);
    this.#groups.set(key, group);
    group.positions?.push(this.#count++);
  }

  all(): Group[] {
    return this.#keys.length === 0 ? [{ dimensions: {} }] : [...this.#groups.values()];
  }

  #groupOf(row: Row): Group {
    const named = this.#keys.map(({ column, name }) => [name, textOf(row[column])] as const);
    const metric = named.find(([name]) => name === METRIC)?.[1];
    const pairs = named.filter(([name, text]) => name !== METRIC && text !== "");
    const dimensions = Object.fromEntries(pairs.map(([name, text]) => [name, text.toLowerCase()]));
    return { measure: metric === undefined ? undefined : measureOf(metric), dimensions, positions: [] };
  }
}

function keyName(heading: string, isText: boolean): string | undefined {
  if (ENTITY_HEADING.test(heading) || (isText && LOOSE_ENTITY_HEADING.test(heading))) return "entityname";
  if (DIMENSIONS.has(heading)) return heading;
  return isText && METRIC_HEADING.test(heading) ? METRIC : undefined;
}
