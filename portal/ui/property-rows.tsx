/** An editable list of named, typed values. */

import { PlusIcon, XIcon } from "@primer/octicons-react";
import { ApiError } from "../api/client.ts";
import { Button, IconButton } from "./button.tsx";
import type { Binding } from "./form.tsx";

export interface PropertyRow<Type extends string> {
  readonly name: string;
  readonly type: Type;
  readonly value: string;
}

/** For what a form cannot turn into a request. It is shown beside the field, as the server's refusals are. */
export function refusal(field: string, message: string): ApiError {
  return new ApiError({ code: "argument", message, path: [field] });
}

/** Empty rows are passed over. A name that is missing or repeated is refused, since a value would be lost. */
export function toRecord<Type extends string, Value>(
  field: string,
  rows: readonly PropertyRow<Type>[],
  convert: (row: PropertyRow<Type>) => Value,
): Record<string, Value> {
  const record = new Map<string, Value>();
  for (const row of rows.filter(({ name, value }) => name.trim() !== "" || value !== "")) {
    const name = row.name.trim();
    if (name === "") throw refusal(field, `The value '${row.value}' needs a name.`);
    if (record.has(name)) throw refusal(field, `'${name}' is there twice.`);
    record.set(name, convert(row));
  }
  return Object.fromEntries(record);
}

interface Props<Type extends string> extends Binding<readonly PropertyRow<Type>[]> {
  readonly label: string;
  readonly noun: string;
  readonly types: readonly [Type, ...Type[]];
}

export function PropertyRows<Type extends string>({
  label,
  noun,
  types,
  name,
  value: rows,
  error,
  onChange,
}: Props<Type>) {
  const change = (index: number, changes: object) =>
    onChange(rows.map((row, at) => (at === index ? { ...row, ...changes } : row)));
  return (
    <fieldset className="field property-rows" name={name} tabIndex={-1}>
      <legend>{label}</legend>
      {rows.map((row, index) => {
        const which = `${noun} ${index + 1}`;
        return (
          <div key={which}>
            <input
              aria-label={`Name of ${which}`}
              placeholder="Name"
              value={row.name}
              onChange={({ target }) => change(index, { name: target.value })}
            />
            <select
              aria-label={`Type of ${which}`}
              value={row.type}
              onChange={({ target }) => change(index, { type: target.value })}
            >
              {types.map((type) => (
                <option key={type}>{type}</option>
              ))}
            </select>
            <input
              aria-label={`Value of ${which}`}
              placeholder="Value"
              value={row.value}
              onChange={({ target }) => change(index, { value: target.value })}
            />
            <IconButton
              icon={XIcon}
              label={`Remove ${which}`}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      {error && (
        <p className="field-error" role="alert">
          {error}
        </p>
      )}
      <Button icon={PlusIcon} onClick={() => onChange([...rows, { name: "", type: types[0], value: "" }])}>
        Add {noun}
      </Button>
    </fieldset>
  );
}
