import { useState } from "react";
import { MAX_DURATION, parseDuration } from "../../src/resources/duration.ts";
import { Field, type Labelling } from "./fields.tsx";
import type { Binding } from "./form.tsx";

const UNIT_SECONDS = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };
type Unit = keyof typeof UNIT_SECONDS | "never";

/** A number and a unit for an ISO 8601 duration. With no number, the value is the empty text. */
export function DurationField({
  name,
  value,
  onChange,
  mayBeNever,
  ...labelling
}: Labelling & Binding<string> & { mayBeNever?: boolean }) {
  // "60 seconds" must stay as it was typed, and not turn into "1 minutes".
  const [typed, setTyped] = useState({ value, ...split(value) });
  const { amount, unit } = typed.value === value ? typed : split(value);
  function change(next: { amount: string; unit: Unit }) {
    const joined = join(next.amount, next.unit);
    setTyped({ value: joined, ...next });
    onChange(joined);
  }
  return (
    <Field {...labelling}>
      {(control) => (
        <div className="joined">
          <input
            {...control}
            name={name}
            type="number"
            min={0}
            step="any"
            disabled={unit === "never"}
            value={amount}
            onChange={({ target }) => change({ amount: target.value, unit })}
          />
          <select
            aria-label={`${labelling.label}: unit`}
            value={unit}
            onChange={({ target }) =>
              change({ amount: target.value === "never" ? "" : amount, unit: target.value as Unit })
            }
          >
            {[
              ...Object.keys(UNIT_SECONDS).toReversed(),
              ...(mayBeNever || unit === "never" ? ["never"] : []),
            ].map((option) => (
              <option key={option}>{option}</option>
            ))}
          </select>
        </div>
      )}
    </Field>
  );
}

function split(duration: string): { amount: string; unit: Unit } {
  const ms = parseDuration(duration);
  if (ms === undefined) return { amount: "", unit: "minutes" };
  if (ms === Infinity) return { amount: "", unit: "never" };
  const [unit, seconds] = Object.entries(UNIT_SECONDS).find(([, size]) => ms % (size * 1000) === 0) ?? [
    "seconds",
    1,
  ];
  return { amount: String(ms / 1000 / seconds), unit: unit as Unit };
}

function join(amount: string, unit: Unit): string {
  if (unit === "never") return MAX_DURATION;
  if (amount === "") return "";
  if (!/^\d+$/.test(amount)) return `PT${Math.round(Number(amount) * UNIT_SECONDS[unit] * 1000) / 1000}S`;
  return `${unit === "days" ? "P" : "PT"}${amount}${unit.charAt(0).toUpperCase()}`;
}
