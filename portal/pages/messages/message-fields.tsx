import { DurationField } from "../../ui/duration-field.tsx";
import { Choices, Field, TextArea, TextField } from "../../ui/fields.tsx";
import type { FormState } from "../../ui/form.tsx";
import { PropertyRows } from "../../ui/property-rows.tsx";
import { type BodyFormat, type Draft, FIELD_LABELS, type TextFieldName, VALUE_TYPES } from "./draft.ts";

type DraftForm = Pick<FormState<Draft>, "field" | "set" | "values">;

const FORMATS: BodyFormat[] = ["JSON", "Text", "Binary"];
const NAMES = Object.keys(FIELD_LABELS) as TextFieldName[];
const COMMON_COUNT = 3;

export function BodyFields({ form }: { form: DraftForm }) {
  const isBinary = form.values.format === "Binary";
  function load(file: File | undefined) {
    const reader = new FileReader();
    reader.onload = () => form.set({ body: String(reader.result).replace(/^.*,/, "") });
    if (file) reader.readAsDataURL(file);
  }
  return (
    <>
      <TextArea {...form.field("body")} label="Body" rows={7} hint={isBinary && "In base64."} />
      <div className="row">
        <Choices {...form.field("format")} label="Format" isLabelHidden options={FORMATS} />
        {isBinary && (
          <Field label="Load the body from a file" isLabelHidden>
            {(control) => (
              <input {...control} type="file" onChange={({ target }) => load(target.files?.[0])} />
            )}
          </Field>
        )}
      </div>
    </>
  );
}

export function PropertyFields({ form }: { form: DraftForm }) {
  const textField = (name: TextFieldName) => (
    <TextField
      key={name}
      {...form.field(name)}
      label={FIELD_LABELS[name]}
      placeholder={name === "messageId" ? "A new UUID" : undefined}
    />
  );
  return (
    <>
      <div className="columns">{NAMES.slice(0, COMMON_COUNT).map(textField)}</div>
      <PropertyRows
        {...form.field("applicationProperties")}
        label="Custom properties"
        noun="property"
        types={VALUE_TYPES}
      />
      <details>
        <summary>More properties</summary>
        <div className="columns">
          {NAMES.slice(COMMON_COUNT).map(textField)}
          <DurationField {...form.field("timeToLive")} label="Time to live" />
        </div>
      </details>
    </>
  );
}
