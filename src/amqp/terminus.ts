/** The two ends of a link: source and target (3.5.3, 3.5.4), or a transaction coordinator (4.5.1). */

import { Descriptor } from "./codes.ts";
import { FieldReader } from "./field-reader.ts";
import { decodeError } from "./protocol-error.ts";
import { type AmqpValue, asFields, asText, described, list } from "./values.ts";

const FIELD_NAMES = {
  source: [
    "address",
    "durable",
    "expiryPolicy",
    "timeout",
    "dynamic",
    "dynamicNodeProperties",
    "distributionMode",
    "filter",
    "defaultOutcome",
    "outcomes",
    "capabilities",
  ],
  target: [
    "address",
    "durable",
    "expiryPolicy",
    "timeout",
    "dynamic",
    "dynamicNodeProperties",
    "capabilities",
  ],
  coordinator: ["capabilities"],
} as const;

type TerminusKind = keyof typeof FIELD_NAMES;
type FieldName = (typeof FIELD_NAMES.source)[number];

/** The fields stay as they were sent, so that an attach can echo them unchanged. Null ones are left out. */
export type Terminus = { readonly kind: TerminusKind } & { readonly [Name in FieldName]?: AmqpValue };

export function readTerminus(outer: FieldReader): Terminus | undefined {
  if (!outer.next()) return undefined;
  const descriptor = outer.decoder.descriptor();
  const kinds = Object.keys(FIELD_NAMES) as TerminusKind[];
  const kind = kinds.find((candidate) => Descriptor[candidate] === descriptor);
  if (!kind) throw decodeError("Expected a source, a target or a coordinator.");
  const fields = new FieldReader(outer.decoder);
  const terminus: { kind: TerminusKind } & { [Name in FieldName]?: AmqpValue } = { kind };
  for (const name of FIELD_NAMES[kind]) {
    const value = fields.value();
    if (value !== null) terminus[name] = value;
  }
  fields.finish();
  return terminus;
}

export function terminusValue(terminus: Terminus | undefined): AmqpValue {
  if (!terminus) return null;
  const fields = FIELD_NAMES[terminus.kind].map((name) => terminus[name] ?? null);
  return described(Descriptor[terminus.kind], list(fields));
}

export function addressOf(terminus: Terminus | undefined): string | undefined {
  return asText(terminus?.address);
}

export function filtersOf(source: Terminus | undefined): Map<string, AmqpValue> {
  return asFields(source?.filter);
}
