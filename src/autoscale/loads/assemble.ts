/** Makes a load out of recorded series, and says what it assumed on the way. */

import { finerExport, loadErrors } from "../../errors/loads.ts";
import { shown } from "../../errors/resources.ts";
import { findMetric } from "../../metrics/catalogue.ts";
import { MINUTE_MS } from "../../time/units.ts";
import { type Choices, choose, placeOf } from "./choose.ts";
import { type Load, type RecordedMetric, UNIT_PERCENT } from "./load.ts";
import { CPU, UNITS } from "./measures.ts";
import { Quantity } from "./quantity.ts";
import type { Series } from "./recording.ts";

const YEARS_MAX = 5;
const VALUES_MAX = 50_000_000;
const COARSE_MINUTES = 60;
/** A little over 100 is a rounding or a burst. Much more is no percentage. */
const PERCENT_MAX = 150;
/** A full namespace had more to do than it could. How much more is unknown. */
const JUST_OVER = 1 + 1e-9;

export interface AssemblyOptions extends Choices {
  /** Accepts hourly averages. */
  readonly coarse?: boolean;
  /** What a table writes for 100%. */
  readonly fullScale?: "1" | "100";
}

export interface LoadFacts {
  readonly column: string;
  readonly from: string;
  readonly until: string;
  readonly minutes: number;
  readonly stepMinutes: number;
  readonly missingMinutes: number;
  /** Those recorded at 100%, whose true load is unknown. */
  readonly saturatedMinutes: number;
  /** That of the file's times. UTC if they name their own. */
  readonly timeZone: string;
}

export interface AssembledLoad {
  readonly load: Load;
  readonly facts: LoadFacts;
  /** Sentences for the user, on what was assumed. */
  readonly notes: readonly string[];
}

export function assembleLoad(series: readonly Series[], options: AssemblyOptions): AssembledLoad {
  return new Assembly(Quantity.allOf(series), options).result();
}

class Assembly {
  readonly #all: readonly Quantity[];
  readonly #options: AssemblyOptions;
  readonly #source: Quantity;
  readonly #memory: Quantity | undefined;
  readonly #from: number;
  readonly #to: number;
  readonly #units: Float64Array | undefined;
  readonly #notes: string[] = [];

  constructor(all: readonly Quantity[], options: AssemblyOptions) {
    const { load, memory, units } = choose(all, options);
    this.#all = all;
    this.#options = options;
    this.#source = load;
    this.#memory = memory;

    const spans = load.parts().flatMap(({ readings }) => readings.span() ?? []);
    this.#from = spans.reduce((least, { from }) => Math.min(least, from), Infinity);
    this.#to = spans.reduce((most, { to }) => Math.max(most, to), -Infinity);
    const minutes = this.#to - this.#from;
    const { file } = load.first;
    if (spans.length === 0) throw loadErrors.noValues(file);
    if (minutes > YEARS_MAX * 366 * 1440)
      throw loadErrors.tooLong(file, isoOf(this.#from), isoOf(this.#to), YEARS_MAX);
    const seriesCount = all.reduce((sum, quantity) => sum + quantity.parts().length, 0);
    if (minutes * seriesCount > VALUES_MAX) throw loadErrors.tooManyValues(file, seriesCount, VALUES_MAX);

    const given = options.units === undefined ? undefined : new Float64Array(minutes).fill(options.units);
    this.#units = given ?? units?.parts()[0]?.readings.heldOver(this.#from, this.#to);
  }

  result(): AssembledLoad {
    const source = this.#source;
    const { label, assumedZone } = source.first;
    const stepMinutes = this.#checkSpacing();
    const values = source.over(this.#from, this.#to);
    const cpu = this.#cpuOf(source, values);
    const held = this.#options.unitCapacity === undefined ? this.#units : undefined;
    const saturatedMinutes = held
      ? count(cpu, (percent, at) => percent > (held[at] as number) * UNIT_PERCENT)
      : 0;
    const missingMinutes = count(values, Number.isNaN);
    const peaks = source.metric === CPU ? source.peaks() : undefined;
    const memory = this.#units && this.#memory;

    const load: Load = {
      startMs: this.#from * MINUTE_MS,
      cpu,
      cpuMaximum: peaks && this.#cpuOf(peaks),
      memory: memory && this.#ofOneUnit(memory),
      memoryMaximum: memory?.peaks() && this.#ofOneUnit(memory.peaks() as Quantity),
      recorded: this.#all.flatMap((quantity) => this.#recorded(quantity)),
    };
    const period = { from: isoOf(this.#from), until: isoOf(this.#to), minutes: values.length, stepMinutes };
    const facts = {
      column: label,
      ...period,
      missingMinutes,
      saturatedMinutes,
      timeZone: assumedZone ?? "UTC",
    };
    return { load, facts, notes: [...this.#notesOn(facts), ...this.#notes] };
  }

  /** Hand-written steps may be an hour apart too, so only what is known to be averaged is refused. */
  #checkSpacing(): number {
    const { first } = this.#source;
    const { stepMinutes, isEven, conflicts } = (this.#source.parts()[0] as ReturnType<Quantity["parts"]>[0])
      .readings;
    if (conflicts > 0) {
      this.#notes.push(
        `${conflicts} rows repeat a time with another value, and were averaged. Local times need --time-zone.`,
      );
    }
    if (stepMinutes < COARSE_MINUTES || !isEven) return stepMinutes;

    const metrics = this.#all.flatMap(({ metric }) => (metric && metric !== UNITS ? metric : []));
    const command = finerExport(first.resourceId, metrics, isoOf(this.#from), isoOf(this.#to));
    const isMeasured =
      this.#options.unitCapacity === undefined || first.metric === CPU || first.aggregation !== undefined;
    if (isMeasured && first.aggregation !== "maximum" && !this.#options.coarse) {
      throw loadErrors.coarse(first.file, stepMinutes, command);
    }
    this.#notes.push(
      `Rows are ${stepMinutes} minutes apart, so shorter spikes are not replayed. For a finer export: ${command}`,
    );
    return stepMinutes;
  }

  #cpuOf(quantity: Quantity, values = quantity.over(this.#from, this.#to)): Float64Array {
    const { unitCapacity } = this.#options;
    if (unitCapacity === undefined) return this.#ofOneUnit(quantity, values);
    for (let minute = 0; minute < values.length; minute++) {
      values[minute] = ((values[minute] as number) * UNIT_PERCENT) / unitCapacity;
    }
    return values;
  }

  /** A percentage of the units held, as one of a single unit. */
  #ofOneUnit(quantity: Quantity, values = quantity.over(this.#from, this.#to)): Float64Array {
    const units = this.#units as Float64Array;
    const percents =
      quantity.first.intervalMinutes === undefined ? this.#asPercents(quantity, values) : values;
    return percents.map(
      (percent, minute) => percent * (units[minute] as number) * (percent === UNIT_PERCENT ? JUST_OVER : 1),
    );
  }

  /** A workbook's cell that shows 45% holds 0.45, and so may a table that was saved from one. */
  #asPercents(quantity: Quantity, values: Float64Array): Float64Array {
    const { label, hasPercentSigns } = quantity.first;
    const { fullScale } = this.#options;
    const most = values.reduce((max, value) => Math.max(max, value || 0), 0);
    if (most > PERCENT_MAX) throw loadErrors.notPercent(placeOf([quantity]), label, most);
    if (hasPercentSigns || most > 1 || most === 0 || fullScale === "100") return values;
    if (fullScale === undefined) throw loadErrors.ambiguousScale(placeOf([quantity]), label);
    return values.map((share) => Number((share * UNIT_PERCENT).toPrecision(15)));
  }

  #recorded(quantity: Quantity): RecordedMetric[] {
    const metric = findMetric(quantity.metric ?? "");
    if (!metric || metric.unit === "Percent" || metric.name === UNITS) return [];
    const isTotal = metric.kind === "counter" && [undefined, "total"].includes(quantity.first.aggregation);
    return quantity.parts().map(({ dimensions, readings }) => {
      const values = readings.over(this.#from, this.#to);
      const perMinute =
        isTotal && readings.isEven ? values.map((value) => value / readings.stepMinutes) : values;
      return { metric: metric.name, dimensions, values: perMinute };
    });
  }

  *#notesOn({ missingMinutes, saturatedMinutes }: LoadFacts): Iterable<string> {
    const { assumedZone, aggregation, metric } = this.#source.first;
    if (assumedZone !== undefined)
      yield `Times without a zone are read as ${assumedZone}; --time-zone names another.`;
    if (missingMinutes > 0)
      yield `${missingMinutes} minutes have no data. They are billed, and never count as overloaded.`;
    if (saturatedMinutes > 0) {
      yield `CPU was at 100% for ${saturatedMinutes} minutes. The true load then is unknown, so overload and the units needed are lower bounds.`;
    }
    if (metric === CPU && aggregation === "maximum")
      yield "CPU is known only by its maximum, which overstates the load.";
    if (this.#memory && !this.#units) {
      yield `${shown(this.#memory.first.label)} is left out: a percentage of memory needs the units held, from --units.`;
    }
  }
}

function count(values: Float64Array, test: (value: number, index: number) => boolean): number {
  let found = 0;
  for (let index = 0; index < values.length; index++) if (test(values[index] as number, index)) found++;
  return found;
}

function isoOf(minute: number): string {
  return new Date(minute * MINUTE_MS).toISOString().replace(".000", "");
}
