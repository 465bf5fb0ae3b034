import { useLocation } from "wouter";
import type { NamespaceView } from "../../../src/api/host/namespace-view.ts";
import type { NamespaceKind, Tier } from "../../../src/resources/descriptions.ts";
import { api } from "../../api/client.ts";
import { namespacePath } from "../../api/namespace.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Choices, type Option, TextField } from "../../ui/fields.tsx";
import { useForm } from "../../ui/form.tsx";
import { TierFields } from "./tier-fields.tsx";

const KINDS: Option<NamespaceKind>[] = [
  { value: "ServiceBus", label: "Service Bus", hint: "Queues and topics." },
  { value: "Relay", label: "Relay", hint: "Hybrid connections." },
];

export default function CreateNamespace({ onClose }: { onClose(): void }) {
  const [, navigate] = useLocation();
  const form = useForm(
    { name: "", kind: "ServiceBus" as NamespaceKind, tier: "Premium" as Tier, units: 16, port: "" },
    ({ name, kind, tier, units, port }) =>
      api.post<NamespaceView>("/namespaces", {
        name: name.trim(),
        kind,
        ...(kind === "ServiceBus" && { tier, units: tier === "Premium" ? units : undefined }),
        port: port.trim() || undefined,
      }),
    { success: ({ name }) => `Created ${name}.`, onDone: ({ name }) => navigate(namespacePath(name)) },
  );
  return (
    <FormDialog title="Create namespace" form={form} submitLabel="Create" onClose={onClose}>
      <TextField {...form.field("name")} label="Name" hint="Letters, digits and hyphens." required />
      <Choices {...form.field("kind")} label="Kind" options={KINDS} />
      {form.values.kind === "ServiceBus" && (
        <TierFields tier={form.field("tier")} units={form.field("units")} />
      )}
      <TextField {...form.field("port")} label="Port" inputMode="numeric" placeholder="Any free port" />
    </FormDialog>
  );
}
