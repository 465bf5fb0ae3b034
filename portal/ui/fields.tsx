/** Labelled controls. Each takes a form's `field(name)`, or a `value` and an `onChange` of its own. */

import { type ComponentProps, type ReactNode, useId } from "react";
import type { Binding } from "./form.tsx";

export interface Labelling {
  readonly label: string;
  readonly hint?: ReactNode;
  /** For a control whose place says what it is. Screen readers still get the label. */
  readonly isLabelHidden?: boolean;
}

type Native<Tag extends "input" | "textarea" | "select"> = Omit<ComponentProps<Tag>, "value" | "onChange">;

interface ControlProps {
  readonly id: string;
  readonly "aria-invalid": boolean;
  readonly "aria-describedby": string;
}

type FieldProps = Labelling & {
  error?: string;
  className?: string;
  children(control: ControlProps): ReactNode;
};

export function Field({ label, hint, error, isLabelHidden, className = "field", children }: FieldProps) {
  const id = useId();
  return (
    <div className={className}>
      <label htmlFor={id} className={isLabelHidden ? "unseen" : undefined}>
        {label}
      </label>
      {children({ id, "aria-invalid": error !== undefined, "aria-describedby": `${id}-note` })}
      {error ? (
        <p key="error" id={`${id}-note`} className="field-error" role="alert">
          {error}
        </p>
      ) : (
        <p id={`${id}-note`} className="field-hint">
          {hint}
        </p>
      )}
    </div>
  );
}

/** Numbers too are kept as typed: pass `type="number"`. */
export function TextField(props: Labelling & Binding<string> & Native<"input">) {
  const { label, hint, error, isLabelHidden, onChange, ...rest } = props;
  return (
    <Field {...{ label, hint, error, isLabelHidden }}>
      {(control) => (
        <input
          autoComplete="off"
          spellCheck={false}
          {...control}
          {...rest}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

export function TextArea(props: Labelling & Binding<string> & Native<"textarea">) {
  const { label, hint, error, isLabelHidden, onChange, ...rest } = props;
  return (
    <Field {...{ label, hint, error, isLabelHidden }}>
      {(control) => (
        <textarea
          rows={4}
          spellCheck={false}
          {...control}
          {...rest}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

export interface Option<Value> {
  readonly value: Value;
  readonly label: string;
  readonly hint?: string;
}

interface Choice<Value> extends Labelling, Binding<Value> {
  readonly options: readonly (Value | Option<Value>)[];
}

function optionsOf<Value extends string | number>(options: Choice<Value>["options"]): Option<Value>[] {
  return options.map((option) =>
    typeof option === "object" ? option : { value: option, label: String(option) },
  );
}

export function SelectField<Value extends string | number>(props: Choice<Value> & Native<"select">) {
  const { label, hint, error, isLabelHidden, onChange, options: given, ...rest } = props;
  const options = optionsOf(given);
  // A value that is not on offer is still shown as it is, and not as the first option.
  if (!options.some(({ value }) => value === rest.value))
    options.push({ value: rest.value, label: String(rest.value) });
  return (
    <Field {...{ label, hint, error, isLabelHidden }}>
      {(control) => (
        <select
          {...control}
          {...rest}
          onChange={({ target }) => onChange(options[target.selectedIndex]?.value as Value)}
        >
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Checkbox({
  label,
  hint,
  error,
  value,
  onChange,
  ...rest
}: Labelling & Binding<boolean> & Native<"input">) {
  return (
    <Field {...{ label, hint, error }} className="field check">
      {(control) => (
        <input
          type="checkbox"
          checked={value}
          {...control}
          {...rest}
          onChange={(event) => onChange(event.target.checked)}
        />
      )}
    </Field>
  );
}

/** Radio buttons: as cards if the options have hints, or else as one joined row. */
export function Choices<Value extends string | number>(props: Choice<Value>) {
  const { label, hint, error, isLabelHidden, name, value, onChange } = props;
  const id = useId();
  const options = optionsOf(props.options);
  return (
    <fieldset className="field">
      <legend className={isLabelHidden ? "unseen" : undefined}>{label}</legend>
      <div className={options.some((option) => option.hint) ? "choice-cards" : "segments"}>
        {options.map((option) => (
          <label key={option.value}>
            <input
              type="radio"
              name={name ?? id}
              checked={option.value === value}
              onChange={() => onChange(option.value)}
            />
            <span>{option.label}</span>
            {option.hint && <small>{option.hint}</small>}
          </label>
        ))}
      </div>
      <p className={error ? "field-error" : "field-hint"} role={error && "alert"}>
        {error ?? hint}
      </p>
    </fieldset>
  );
}
