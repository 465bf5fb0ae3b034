import type { NamespaceView } from "../../../src/api/host/namespace-view.ts";
import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { formatTime } from "../../format.ts";
import { ConfirmDelete } from "../../ui/confirm-delete.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Form, SaveButtons, useForm } from "../../ui/form.tsx";
import { Card, Facts, Page } from "../../ui/page.tsx";
import { TierFields } from "./tier-fields.tsx";

export default function SettingsPage() {
  const { name, base, kind, tier, units, url, port, createdAt, tags, isDefault } = useNamespace();
  const remove = (close: () => void) => (
    <ConfirmDelete name={name} href={base} nextPath="/" onClose={close}>
      This closes its connections and deletes its entities, messages, keys and history. It cannot be undone.
    </ConfirmDelete>
  );
  return (
    <Page title="Settings">
      {kind === "ServiceBus" && (
        <Card title="Tier and units">
          <TierForm key={`${tier} ${units}`} />
        </Card>
      )}
      <Card title="About">
        <Facts facts={{ Address: <code>{url}</code>, Port: port, Created: formatTime(createdAt) }} />
      </Card>
      {Object.keys(tags).length > 0 && (
        <Card title="Tags">
          <Facts facts={tags} />
        </Card>
      )}
      <Card
        title="Delete this namespace"
        description={
          isDefault ? "The default namespace cannot be deleted." : "All that it holds goes with it, for good."
        }
        actions={
          <DialogButton variant="danger" disabled={isDefault} dialog={remove}>
            Delete namespace
          </DialogButton>
        }
      />
    </Page>
  );
}

function TierForm() {
  const { base, tier, units, autoscale } = useNamespace();
  const form = useForm(
    { tier, units: units ?? 1 },
    (next) =>
      api.patch<NamespaceView>(base, {
        tier: next.tier,
        units: next.tier === "Premium" ? next.units : undefined,
      }),
    { success: "Saved." },
  );
  return (
    <Form form={form} footer={<SaveButtons form={form} />}>
      <TierFields
        tier={form.field("tier")}
        units={form.field("units")}
        unitsHint={autoscale === "enabled" ? "Autoscale is on. Saving units here turns it off." : undefined}
      />
    </Form>
  );
}
