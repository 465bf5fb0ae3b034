/** What every reader gives: series as they were recorded, before one is chosen as the load. */

export type Aggregation = "average" | "maximum" | "minimum" | "total" | "count";

/** What a series measures. */
export interface Measure {
  /** As the user knows it, such as a column's heading. */
  readonly label: string;
  /** The same for every aggregation of one thing. */
  readonly name: string;
  /** As the catalogue spells it. Units held are `MessagingUnits`, whatever their source. */
  readonly metric?: string;
  readonly aggregation?: Aggregation;
}

export interface Series extends Measure {
  readonly file: string;
  /** Names and values in lower case. */
  readonly dimensions: Readonly<Record<string, string>>;
  /** In any order. */
  readonly timesMs: ArrayLike<number>;
  /** NaN is a gap. */
  readonly values: ArrayLike<number>;
  /** Set by a monitoring service, whose points each cover just this long. */
  readonly intervalMinutes?: number;
  /** Where a table has it. Both count from 1. */
  readonly heading?: { readonly row: number; readonly column: number };
  readonly hasPercentSigns?: boolean;
  /** The zone that its times were taken to be in, since they named none. */
  readonly assumedZone?: string;
  /** The namespace's, in Azure. */
  readonly resourceId?: string;
}

export interface ReadingOptions {
  /** An IANA name, a Windows id or an offset, for times that name none. */
  readonly timeZone?: string;
  readonly dateOrder?: "dmy" | "mdy" | "ymd";
  readonly decimalMark?: "point" | "comma";
  readonly timeColumn?: string;
  readonly sheet?: string;
}

/** A CSV file has only text. A workbook's dates have no zone, and come as if they were in UTC. */
export type Cell = string | number | boolean | Date | null | undefined;
export type Row = readonly Cell[];
