import { useEffect, useEffectEvent, useRef, useState } from "react";
import uPlot from "uplot";
import { formatCompact, formatTime } from "../format.ts";
import { theme } from "../shell/theme.ts";

/** Each is legible on both themes. */
export const COLOURS = {
  teal: "#12a594",
  violet: "#8b7cf6",
  amber: "#e08a1e",
  red: "#e5575c",
  blue: "#3f93f0",
};

export interface Series {
  readonly label: string;
  /** One for each time. Null or undefined leaves a gap. */
  readonly values: readonly (number | null | undefined)[];
  readonly colour?: string;
  /** A dashed line suits a threshold or a limit. */
  readonly style?: "area" | "line" | "steps" | "dashed";
  /** Drawn against an axis of its own, of whole numbers. */
  readonly isOnRightAxis?: boolean;
  /** For a line whose label gives its value. */
  readonly hidesValue?: boolean;
}

interface ChartProps {
  readonly label: string;
  readonly timesMs: readonly number[];
  readonly series: readonly Series[];
  readonly height?: number;
  /** The left axis reaches at least this. */
  readonly reach?: number;
  /** Why there is nothing to draw, for when there is not. */
  readonly empty?: string;
  format?(value: number): string;
}

const GRID = { stroke: "#8884", width: 1 / devicePixelRatio };
const FONT = "11px Inter, system-ui, sans-serif";
const WHOLE_STEPS = [1, 2, 4, 8, 16, 32, 64];

export function Chart(props: ChartProps) {
  const { label, timesMs, series, empty = "No data in this period.", format = formatCompact } = props;
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(undefined);
  const [pointedAt, setPointedAt] = useState<number>();
  const data = [
    timesMs,
    ...series.map(({ values }) => values.map((value) => value ?? null)),
  ] as uPlot.AlignedData;
  const shape = JSON.stringify([
    theme.useValue(),
    props.height,
    props.reach,
    series.map(({ values, ...rest }) => rest),
  ]);

  const create = useEffectEvent(
    (element: HTMLElement) => new uPlot(optionsOf(props, element, setPointedAt), data, element),
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: uPlot takes its options once, so a new shape needs a new plot.
  useEffect(() => {
    const element = holder.current as HTMLElement;
    const created = create(element);
    const observer = new ResizeObserver(() =>
      created.setSize({ width: element.clientWidth, height: created.height }),
    );
    observer.observe(element);
    plot.current = created;
    return () => {
      observer.disconnect();
      created.destroy();
    };
  }, [shape]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the data is made of these two.
  useEffect(() => plot.current?.setData(data), [timesMs, series]);

  const isEmpty = series.every(
    ({ values, style }) => style === "dashed" || values.every((value) => value == null),
  );
  const pointedTime = pointedAt === undefined ? undefined : timesMs[pointedAt];
  return (
    <figure className="chart" aria-label={label}>
      <div ref={holder} className="chart-plot" role="img" aria-label={`Chart of ${label}`} />
      {isEmpty && <p className="chart-empty">{empty}</p>}
      <figcaption>
        {series.map((one, index) => {
          const value =
            pointedAt === undefined ? one.values.findLast((it) => it != null) : one.values[pointedAt];
          return (
            <span key={one.label}>
              <i style={{ background: colourOf(one, index) }} />
              {one.label}{" "}
              {!one.hidesValue && (
                <b>{value == null ? "–" : (one.isOnRightAxis ? formatCompact : format)(value)}</b>
              )}
            </span>
          );
        })}
        {pointedTime !== undefined && <time>{formatTime(pointedTime)}</time>}
      </figcaption>
    </figure>
  );
}

function colourOf({ colour }: Series, index: number): string {
  const palette = Object.values(COLOURS);
  return colour ?? (palette[index % palette.length] as string);
}

function optionsOf(
  props: ChartProps,
  element: HTMLElement,
  onPoint: (index?: number) => void,
): uPlot.Options {
  const { series, height = 170, reach = 4, format = formatCompact } = props;
  const axis = {
    stroke: getComputedStyle(element).color,
    font: FONT,
    ticks: { show: false },
    grid: { show: false },
  };
  const fromZero = (least: number): uPlot.Scale => ({
    range: (_plot, min, max) => [Math.min(min ?? 0, 0), Math.max((max ?? 0) * 1.08, least)],
  });
  const rightAxis: uPlot.Axis = { ...axis, scale: "right", side: 1, size: 32, incrs: WHOLE_STEPS };
  return {
    width: element.clientWidth,
    height,
    ms: 1,
    legend: { show: false },
    cursor: { y: false, drag: { x: false, setScale: false } },
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
    scales: { y: fromZero(reach), right: fromZero(2) },
    axes: [
      {
        ...axis,
        size: 24,
        space: 80,
        values: (_plot, times, _axis, _space, stepMs) => timeLabels(times, stepMs),
      },
      { ...axis, size: 54, grid: GRID, values: (_plot, values) => values.map(format) },
      ...(series.some(({ isOnRightAxis }) => isOnRightAxis) ? [rightAxis] : []),
    ],
    series: [{}, ...series.map(lineOf)],
  };
}

function lineOf(series: Series, index: number): uPlot.Series {
  const { style = "area", isOnRightAxis, values } = series;
  const stroke = colourOf(series, index);
  return {
    stroke,
    scale: isOnRightAxis ? "right" : "y",
    width: style === "dashed" ? 1.25 : 1.75,
    fill: style === "area" ? `${stroke}1f` : undefined,
    dash: style === "dashed" ? [6, 5] : undefined,
    paths: style === "steps" ? uPlot.paths.stepped?.({ align: 1 }) : undefined,
    points: {
      show: false,
      size: 5,
      fill: stroke,
      filter: (plot, at) => loneIndexes(plot.data[at] ?? values),
    },
  };
}

/** A reading between two gaps makes no line, so it gets a dot. */
function loneIndexes(values: ArrayLike<number | null | undefined>): number[] {
  const isLone = (at: number) => values[at] != null && values[at - 1] == null && values[at + 1] == null;
  return Array.from(values, (_value, at) => at).filter(isLone);
}

function timeLabels(timesMs: number[], stepMs: number): string[] {
  const isDaily = stepMs >= 86_400_000;
  const style = isDaily
    ? ({ month: "short", day: "numeric" } as const)
    : ({ timeStyle: stepMs < 60_000 ? "medium" : "short" } as const);
  return timesMs.map(new Intl.DateTimeFormat(undefined, style).format);
}
