import type { HybridConnectionView } from "../../../src/api/host/relay-routes.ts";
import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { ConfirmDelete } from "../../ui/confirm-delete.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Checkbox, TextField } from "../../ui/fields.tsx";
import { type Binding, Form, SaveButtons, useForm } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";

export function SettingFields(props: { authorization: Binding<boolean>; metadata: Binding<string> }) {
  return (
    <>
      <Checkbox
        {...props.authorization}
        label="Senders need a token"
        hint="Without this, anyone who reaches the address can call the service. Listeners always need one."
      />
      <TextField {...props.metadata} label="User metadata" />
    </>
  );
}

export function SettingsTab({ connection, href }: { connection: HybridConnectionView; href: string }) {
  const { name, requiresClientAuthorization, userMetadata = "" } = connection;
  const { base } = useNamespace();
  const remove = (close: () => void) => (
    <ConfirmDelete name={name} href={href} nextPath={`${base}/hybrid-connections`} onClose={close}>
      This closes its listeners and senders, and deletes its keys.
    </ConfirmDelete>
  );
  return (
    <>
      <Card title="Settings">
        <SettingsForm
          key={`${requiresClientAuthorization} ${userMetadata}`}
          href={href}
          initial={{ requiresClientAuthorization, userMetadata }}
        />
      </Card>
      <Card
        title="Delete this hybrid connection"
        actions={
          <DialogButton variant="danger" dialog={remove}>
            Delete hybrid connection
          </DialogButton>
        }
      />
    </>
  );
}

function SettingsForm(props: {
  href: string;
  initial: { requiresClientAuthorization: boolean; userMetadata: string };
}) {
  const form = useForm(props.initial, (values) => api.patch(props.href, values), { success: "Saved." });
  return (
    <Form form={form} footer={<SaveButtons form={form} />}>
      <SettingFields
        authorization={form.field("requiresClientAuthorization")}
        metadata={form.field("userMetadata")}
      />
    </Form>
  );
}
