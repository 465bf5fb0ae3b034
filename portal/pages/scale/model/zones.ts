/** Azure's time zones, with the offsets that the browser knows for them. */

import type { EditorView } from "../../../../src/api/host/autoscale-editor.ts";
import { formatClock } from "./week-time.ts";

const formats = new Map<string, Intl.DateTimeFormat>();

function offsetIn(timeZone: string, atMs: number): number {
  const format =
    formats.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  formats.set(timeZone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(atMs)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

export function zonesOf({ timeZones, now }: Pick<EditorView, "timeZones" | "now">) {
  const offsetOf = (id: string, atMs = Date.parse(now)) =>
    offsetIn(timeZones.find((zone) => zone.id === id)?.iana ?? "UTC", atMs);

  function optionOf(id: string) {
    const offset = offsetOf(id);
    return {
      value: id,
      offset,
      label: `(UTC${offset < 0 ? "−" : "+"}${formatClock(Math.abs(offset))}) ${id}`,
    };
  }

  let options: ReturnType<typeof optionOf>[] | undefined;
  return {
    offsetOf,
    options() {
      options ??= timeZones.map(({ id }) => optionOf(id)).sort((one, other) => one.offset - other.offset);
      return options;
    },
  };
}
