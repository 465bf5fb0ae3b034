/** Forms hold no rules: the server validates, and its refusal is shown beside the field that it names. */

import { type ReactNode, useRef, useState } from "react";
import type { ApiError } from "../api/client.ts";
import { type ActionOptions, useAction } from "../api/queries.ts";
import { Button } from "./button.tsx";
import { Notice } from "./states.tsx";

export interface Binding<Value> {
  readonly name?: string;
  readonly value: Value;
  readonly error?: string;
  onChange(value: Value): void;
}

interface FormOptions<Result, Values> extends Omit<ActionOptions<Result, Values>, "onError"> {
  /** The field that a refusal is about, where its path does not say. */
  fieldOf?(error: ApiError): string | undefined;
}

export function useForm<Values extends object, Result>(
  initial: Values,
  send: (values: Values) => Promise<Result>,
  { fieldOf, ...options }: FormOptions<Result, Values> = {},
) {
  const [values, setValues] = useState(initial);
  const [refusal, setRefusal] = useState<{ field?: string; message: string }>();
  const element = useRef<HTMLFormElement>(null);

  function showRefusal(error: ApiError): void {
    const { path = [], code, message } = error;
    const names = [fieldOf?.(error), ...path.toReversed(), code === "alreadyExists" ? "name" : undefined];
    const controls = [...(element.current?.querySelectorAll<HTMLInputElement>("[name]") ?? [])];
    const [control] = names.flatMap((name) => controls.filter((it) => it.name === name));
    setRefusal({ field: control?.name, message });
    control?.closest("details")?.setAttribute("open", "");
    control?.focus();
  }

  function set(changes: Partial<Values>): void {
    setValues((current) => ({ ...current, ...changes }));
    if (refusal?.field !== undefined && refusal.field in changes) setRefusal(undefined);
  }

  const action = useAction(send, { ...options, onError: showRefusal });
  return {
    element,
    values,
    set,
    result: action.data,
    isPending: action.isPending,
    isDirty: JSON.stringify(values) !== JSON.stringify(initial),
    /** A refusal that is about no field on screen. */
    error: refusal?.field === undefined ? refusal?.message : undefined,
    field: <Name extends keyof Values & string>(name: Name): Binding<Values[Name]> => ({
      name,
      value: values[name],
      error: refusal?.field === name ? refusal.message : undefined,
      onChange: (value) => set({ [name]: value } as unknown as Partial<Values>),
    }),
    reset(next = initial) {
      setValues(next);
      setRefusal(undefined);
    },
    submit() {
      if (action.isPending) return;
      setRefusal(undefined);
      action.mutate(values);
    },
  };
}

export type FormState<Values extends object, Result = unknown> = ReturnType<typeof useForm<Values, Result>>;
export type AnyForm = Pick<FormState<object>, "element" | "error" | "isPending" | "submit">;

export function Form({
  form,
  footer,
  children,
}: {
  form: AnyForm;
  footer?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <form
      ref={form.element}
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        // React passes a dialog's events on to the form that it was opened from.
        event.stopPropagation();
        form.submit();
      }}
    >
      {children}
      {form.error && <Notice tone="danger">{form.error}</Notice>}
      {footer && <div className="form-footer">{footer}</div>}
    </form>
  );
}

/** The footer of a form that edits in place. */
export function SaveButtons({ form }: { form: { isDirty: boolean; isPending: boolean; reset(): void } }) {
  return (
    <>
      <Button disabled={!form.isDirty} onClick={() => form.reset()}>
        Discard
      </Button>
      <Button type="submit" variant="primary" disabled={!form.isDirty} isBusy={form.isPending}>
        Save
      </Button>
    </>
  );
}
