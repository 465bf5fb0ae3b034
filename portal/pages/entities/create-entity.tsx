import { useLocation } from "wouter";
import type { EntityKind } from "../../../src/resources/properties.ts";
import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { Dialog, FormDialog } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/fields.tsx";
import { type Binding, useForm } from "../../ui/form.tsx";
import { Notice } from "../../ui/states.tsx";
import { collectionPath, type Entity, entityHref } from "./entity.ts";
import { changesOf, EntityFields, type EntityValues, valuesOf } from "./entity-fields.tsx";

interface Props {
  readonly kind: EntityKind;
  readonly topicName?: string;
  onClose(): void;
}

/** The defaults depend on the tier, so the server is asked for them. */
export function CreateEntity(props: Props) {
  const { kind, topicName, onClose } = props;
  const { base } = useNamespace();
  const { data, error } = useGet<object>(`${base}/defaults${collectionPath(kind, topicName)}`);
  if (data) return <CreateForm {...props} initial={{ name: "", ...valuesOf(kind, data) }} />;
  return (
    error && (
      <Dialog title={`Create ${kind}`} onClose={onClose}>
        <Notice tone="danger">{error.message}</Notice>
      </Dialog>
    )
  );
}

function CreateForm({ kind, topicName, initial, onClose }: Props & { initial: EntityValues }) {
  const { base } = useNamespace();
  const [, navigate] = useLocation();
  const form = useForm(
    initial,
    (values) => api.post<Entity>(base + collectionPath(kind, topicName), changesOf(values, initial)),
    {
      success: ({ name }) => `Created ${name}.`,
      onDone: (entity) => navigate(entityHref(base, entity)),
    },
  );
  return (
    <FormDialog title={`Create ${kind}`} size="wide" form={form} submitLabel="Create" onClose={onClose}>
      <TextField {...(form.field("name") as Binding<string>)} label="Name" required />
      <EntityFields kind={kind} form={form} isNew />
    </FormDialog>
  );
}
