import type { Tier } from "../../../src/resources/descriptions.ts";
import { plural } from "../../format.ts";
import { Choices, type Option, SelectField } from "../../ui/fields.tsx";
import type { Binding } from "../../ui/form.tsx";

const TIERS: Option<Tier>[] = [
  { value: "Basic", label: "Basic", hint: "Queues only." },
  { value: "Standard", label: "Standard", hint: "Adds topics, sessions and transactions." },
  { value: "Premium", label: "Premium", hint: "Adds messaging units and autoscale." },
];
const UNITS = [1, 2, 4, 8, 16].map((value) => ({ value, label: plural(value, "unit") }));

export function TierFields({
  tier,
  units,
  unitsHint,
}: {
  tier: Binding<Tier>;
  units: Binding<number>;
  unitsHint?: string;
}) {
  const hint = unitsHint ?? "Each unit is a share of this machine's CPU and memory.";
  return (
    <>
      <Choices {...tier} label="Tier" options={TIERS} />
      {tier.value === "Premium" && (
        <SelectField {...units} label="Messaging units" options={UNITS} hint={hint} />
      )}
    </>
  );
}
