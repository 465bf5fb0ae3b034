import { useState } from "react";
import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { formatTime, plural } from "../../format.ts";
import { ConfirmDelete } from "../../ui/confirm-delete.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Form, SaveButtons, useForm } from "../../ui/form.tsx";
import { Card, Facts } from "../../ui/page.tsx";
import { collectionPath, type Entity, entityAddress, entityHref, topicOf } from "./entity.ts";
import { changesOf, EntityFields, valuesOf } from "./entity-fields.tsx";

export function SettingsTab({ entity }: { entity: Entity }) {
  const { base } = useNamespace();
  const { kind, createdAt, updatedAt, accessedAt } = entity;
  // Changes are measured from what the form was filled with, so that another client's are not undone.
  const [initial, setInitial] = useState(() => valuesOf(kind, entity));
  const form = useForm(
    initial,
    (values) => api.patch<Entity>(entityHref(base, entity), changesOf(values, initial)),
    {
      success: "Saved.",
      onDone(saved) {
        setInitial(valuesOf(kind, saved));
        form.reset(valuesOf(kind, saved));
      },
    },
  );
  const remove = (
    <DialogButton variant="danger" dialog={(close) => <DeleteEntity entity={entity} onClose={close} />}>
      Delete {kind}
    </DialogButton>
  );
  return (
    <>
      <Card>
        <Form form={form} footer={<SaveButtons form={form} />}>
          <EntityFields kind={kind} form={form} isNew={false} />
        </Form>
      </Card>
      <Card title="About">
        <Facts
          facts={{
            Address: <code>{entityAddress(entity)}</code>,
            Created: formatTime(createdAt),
            Updated: formatTime(updatedAt),
            "Last used": accessedAt ? formatTime(accessedAt) : "Never",
          }}
        />
      </Card>
      <Card title={`Delete this ${kind}`} description="Its messages go with it, for good." actions={remove} />
    </>
  );
}

function DeleteEntity({ entity, onClose }: { entity: Entity; onClose(): void }) {
  const { base } = useNamespace();
  const { kind, name, backlog, subscriptionCount } = entity;
  const messageCount = backlog.active + backlog.scheduled + backlog.deadLetter;
  return (
    <ConfirmDelete
      name={name}
      href={entityHref(base, entity)}
      nextPath={base + collectionPath(kind, topicOf(entity))}
      asksForName={messageCount > 0}
      onClose={onClose}
    >
      This deletes the {kind}
      {subscriptionCount ? `, its ${plural(subscriptionCount, "subscription")}` : ""} and{" "}
      {plural(messageCount, "message")}. It cannot be undone.
    </ConfirmDelete>
  );
}
