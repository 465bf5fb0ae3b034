import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Choices, SelectField, TextField } from "../../ui/fields.tsx";
import { useForm } from "../../ui/form.tsx";

const PACKS = [
  { value: "default", label: "No pack: the tier's own prices" },
  { value: "none", label: "Pay as you go" },
  ...["5", "25", "100", "500"].map((value) => ({ value, label: `Pack of ${value}` })),
  { value: "custom", label: "Custom size" },
];
const PRESETS = [
  { value: "current", label: "Current", hint: "The tier's quota, as in Azure today." },
  { value: "original", label: "Original", hint: "The quota follows the pack." },
  { value: "flat", label: "Flat", hint: "2,000, whatever the pack." },
];

function tagOf(tags: Readonly<Record<string, string>>, name: string): string | undefined {
  return Object.entries(tags).find(([tag]) => tag.toLowerCase() === name.toLowerCase())?.[1];
}

export function PlanDialog({ onClose }: { onClose(): void }) {
  const { base, tags, connectionPack, quotaPreset } = useNamespace();
  const size =
    connectionPack?.toString() ?? (tagOf(tags, "busway.connectionPack") === undefined ? "default" : "none");
  const initial = {
    pack: PACKS.some(({ value }) => value === size) ? size : "custom",
    connectionPack: connectionPack?.toString() ?? "",
    quotaPreset: quotaPreset as string,
    connectionQuota: tagOf(tags, "busway.connectionQuota") ?? "",
  };
  const form = useForm(
    initial,
    (values) =>
      api.patch(base, {
        connectionPack: values.pack === "custom" ? values.connectionPack : values.pack,
        connectionQuota: values.connectionQuota.trim() || "default",
        // Unless it is changed, the preset goes on following the server's.
        quotaPreset: values.quotaPreset === initial.quotaPreset ? undefined : values.quotaPreset,
      }),
    { success: "Saved.", onDone: onClose },
  );
  return (
    <FormDialog title="Connection pack and quota" form={form} submitLabel="Save" onClose={onClose}>
      <SelectField
        {...form.field("pack")}
        label="Pack"
        options={PACKS}
        hint="A pack sets the price. Connections beyond it work, and are billed as overage."
      />
      {form.values.pack === "custom" && (
        <TextField {...form.field("connectionPack")} label="Pack size" inputMode="numeric" required />
      )}
      <Choices {...form.field("quotaPreset")} label="Quota preset" options={PRESETS} />
      <TextField
        {...form.field("connectionQuota")}
        label="Custom quota"
        placeholder="The preset's"
        hint="A number, or unlimited. Lowering it closes no connection."
      />
    </FormDialog>
  );
}
