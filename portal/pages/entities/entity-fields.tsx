/** An entity's properties as form fields, from the table that the server and the command line use. */

import {
  ENTITY_PROPERTIES,
  ENTITY_STATUSES,
  type EntityKind,
  type EntityProperty,
  type PropertyName,
} from "../../../src/resources/properties.ts";
import { DurationField } from "../../ui/duration-field.tsx";
import { Checkbox, SelectField, TextField } from "../../ui/fields.tsx";
import type { Binding, FormState } from "../../ui/form.tsx";
import { STATUS_NAMES } from "./entity-badges.tsx";

export type EntityValues = Record<string, string | boolean>;

const LABELS: Readonly<Record<Exclude<PropertyName, "authorizationRules">, string>> = {
  lockDuration: "Lock duration",
  maxDeliveryCount: "Max delivery count",
  defaultMessageTimeToLive: "Message time to live",
  maxSizeInMegabytes: "Max size (MB)",
  requiresSession: "Sessions",
  requiresDuplicateDetection: "Duplicate detection",
  deadLetteringOnMessageExpiration: "Dead-letter on expiry",
  deadLetteringOnFilterEvaluationExceptions: "Dead-letter on filter errors",
  forwardTo: "Forward to",
  forwardDeadLetteredMessagesTo: "Forward dead letters to",
  maxMessageSizeInKilobytes: "Max message size (KB)",
  duplicateDetectionHistoryTimeWindow: "Duplicate detection window",
  autoDeleteOnIdle: "Auto-delete when idle for",
  status: "Status",
  userMetadata: "User metadata",
  enablePartitioning: "Partitioning",
  enableExpress: "Express",
  supportOrdering: "Ordering",
  enableBatchedOperations: "Batched operations",
};
const ORDER = Object.keys(LABELS);
const FIRST_RARE = ORDER.indexOf("forwardTo");
const FIXED: readonly PropertyName[] = [
  "requiresSession",
  "requiresDuplicateDetection",
  "enablePartitioning",
];
const MAY_BE_NEVER: readonly PropertyName[] = ["defaultMessageTimeToLive", "autoDeleteOnIdle"];

function propertiesOf(kind: EntityKind): EntityProperty[] {
  return ORDER.flatMap((name) => ENTITY_PROPERTIES[kind].filter((property) => property.name === name));
}

export function valuesOf(kind: EntityKind, description: object): EntityValues {
  const given = new Map(Object.entries(description));
  const valueFor = ({ name, type }: EntityProperty) =>
    type === "boolean" ? given.get(name) === true : String(given.get(name) ?? "");
  return Object.fromEntries(propertiesOf(kind).map((property) => [property.name, valueFor(property)]));
}

/** Only what was changed is sent, so that nothing else can be lost. An emptied field asks for the default. */
export function changesOf(values: EntityValues, initial: EntityValues): object {
  const changed = Object.entries(values).filter(([name, value]) => value !== initial[name]);
  return Object.fromEntries(
    changed.map(([name, value]) => [name, typeof value === "string" ? value.trim() || null : value]),
  );
}

interface Props {
  readonly kind: EntityKind;
  readonly form: Pick<FormState<EntityValues>, "field">;
  readonly isNew: boolean;
}

export function EntityFields({ kind, form, isNew }: Props) {
  const all = propertiesOf(kind);
  const isCommon = ({ name }: EntityProperty) => ORDER.indexOf(name) < FIRST_RARE;
  const fieldsOf = (properties: EntityProperty[]) =>
    [false, true].map((isSwitches) => (
      <div key={String(isSwitches)} className="field-grid">
        {properties
          .filter(({ type }) => (type === "boolean") === isSwitches)
          .map((property) => (
            <PropertyField key={property.name} {...{ kind, form, isNew, property }} />
          ))}
      </div>
    ));
  if (!isNew) return fieldsOf(all);
  return (
    <>
      {fieldsOf(all.filter(isCommon))}
      <details>
        <summary>More settings</summary>
        <div className="stack">{fieldsOf(all.filter((property) => !isCommon(property)))}</div>
      </details>
    </>
  );
}

function PropertyField({
  kind,
  form,
  isNew,
  property: { name, type, help },
}: Props & { property: EntityProperty }) {
  const labelling = {
    label: LABELS[name as keyof typeof LABELS],
    hint: `${help.charAt(0).toUpperCase()}${help.slice(1)}.`,
  };
  const binding = form.field(name);
  if (type === "boolean")
    return (
      <Checkbox {...labelling} {...(binding as Binding<boolean>)} disabled={!isNew && FIXED.includes(name)} />
    );
  const text = { ...labelling, ...(binding as Binding<string>) };
  if (type === "duration") return <DurationField {...text} mayBeNever={MAY_BE_NEVER.includes(name)} />;
  if (type === "status")
    return (
      <SelectField
        {...text}
        options={ENTITY_STATUSES[kind].map((value) => ({ value, label: STATUS_NAMES[value] }))}
      />
    );
  return <TextField {...text} inputMode={type === "integer" ? "numeric" : undefined} />;
}
