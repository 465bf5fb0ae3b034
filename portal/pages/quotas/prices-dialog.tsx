import type { Prices } from "../../../src/resources/prices.ts";
import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/fields.tsx";
import { useForm } from "../../ui/form.tsx";

const LABELS: Readonly<Record<keyof Prices, string>> = {
  unitHour: "Premium: a unit-hour",
  basicMillionOperations: "Basic: a million operations",
  standardMonth: "Standard: a month",
  standardMillionOperations: "Standard: a million operations",
  standardConnectionMonth: "Standard: a connection-month",
  packConnectionMonth: "In a pack: a connection-month",
  payAsYouGoConnectionMonth: "Pay as you go: a connection-month",
};
const NAMES = Object.keys(LABELS) as (keyof Prices)[];

export function PricesDialog({ prices, onClose }: { prices: Prices; onClose(): void }) {
  const { base } = useNamespace();
  const initial = Object.fromEntries(NAMES.map((name) => [name, String(prices[name])])) as Record<
    keyof Prices,
    string
  >;
  const form = useForm(
    initial,
    (values) => {
      const changed = NAMES.filter((name) => values[name] !== initial[name]);
      return api.patch(
        `${base}/usage/prices`,
        Object.fromEntries(changed.map((name) => [name, values[name].trim() || null])),
      );
    },
    {
      success: "Saved.",
      onDone: onClose,
      fieldOf: ({ message }) => NAMES.find((name) => message.includes(`'${name}'`)),
    },
  );
  return (
    <FormDialog title="Prices" form={form} submitLabel="Save" onClose={onClose}>
      <p className="muted">In any one currency. An empty field goes back to its default, in US dollars.</p>
      <div className="columns">
        {NAMES.map((name) => (
          <TextField key={name} {...form.field(name)} label={LABELS[name]} inputMode="decimal" />
        ))}
      </div>
    </FormDialog>
  );
}
