/** The shared access policies of a namespace, a queue, a topic or a hybrid connection. */

import { KeyIcon, PlusIcon, SyncIcon, TrashIcon } from "@primer/octicons-react";
import type { KeyView } from "../../../src/api/host/key-routes.ts";
import { api, path, withQuery } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { CopyButton, Secret } from "../../ui/copy.tsx";
import { Confirm, FormDialog } from "../../ui/dialog.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Checkbox, TextField } from "../../ui/fields.tsx";
import { useForm } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { Badge, Empty, Loaded } from "../../ui/states.tsx";

const ROOT_POLICY = "rootmanagesharedaccesskey";

const HINTS = {
  ServiceBus: { Send: "Send and schedule messages.", Listen: "Receive, peek and settle messages." },
  Relay: {
    Send: "Call a service through the relay.",
    Listen: "Stand for the service, and take its callers.",
  },
};

type AddressOf = (below?: string) => string;

export function KeysCard({ entity }: { entity?: string }) {
  const { base } = useNamespace();
  const addressOf: AddressOf = (below = "") => withQuery(`${base}/keys${below}`, { entity });
  const query = useGet<KeyView[]>(addressOf());
  const add = (
    <DialogButton icon={PlusIcon} dialog={(close) => <AddPolicy address={addressOf()} onClose={close} />}>
      Add policy
    </DialogButton>
  );
  return (
    <Card
      title="Shared access policies"
      description="Each has two keys, so that clients can move to one while the other is rotated."
      actions={add}
    >
      <Loaded query={query}>
        {(policies) =>
          policies.length === 0 ? (
            <Empty icon={KeyIcon} title="No policies of its own">
              The namespace's keys open it. A policy added here opens {entity} alone.
            </Empty>
          ) : (
            policies.map((policy) => (
              <Policy
                key={policy.name}
                policy={policy}
                addressOf={addressOf}
                isFixed={!entity && policy.name.toLowerCase() === ROOT_POLICY}
              />
            ))
          )
        }
      </Loaded>
    </Card>
  );
}

function Policy({ policy, addressOf, isFixed }: { policy: KeyView; addressOf: AddressOf; isFixed: boolean }) {
  const { name, rights } = policy;
  const remove = (close: () => void) => (
    <Confirm
      title={`Delete ${name}?`}
      confirmLabel="Delete"
      action={() => api.delete(addressOf(path`/${name}`))}
      success={`Deleted ${name}.`}
      onClose={close}
    >
      Both of its keys stop working at once.
    </Confirm>
  );
  const rotate = (key: string) => (close: () => void) => (
    <Confirm
      title={`Rotate the ${key} key of ${name}?`}
      confirmLabel="Rotate"
      action={() => api.post(addressOf(path`/${name}/rotate`), { key })}
      success={`Rotated the ${key} key.`}
      onClose={close}
    >
      The old key stops working at once, also for clients that are connected with it.
    </Confirm>
  );
  return (
    <section className="outcome" aria-label={name}>
      <div className="row">
        <h3>{name}</h3>
        {rights.map((right) => (
          <Badge key={right}>{right}</Badge>
        ))}
        {!isFixed && (
          <DialogButton className="push" icon={TrashIcon} label={`Delete ${name}`} dialog={remove} />
        )}
      </div>
      {(["primary", "secondary"] as const).map((key) => (
        <div key={key} className="key-row">
          <span className="muted">{key === "primary" ? "Primary" : "Secondary"}</span>
          <Secret value={policy[`${key}ConnectionString`]} label={`the ${key} connection string of ${name}`}>
            <CopyButton icon={KeyIcon} text={policy[`${key}Key`]} label={`the ${key} key of ${name} alone`} />
            <DialogButton icon={SyncIcon} label={`Rotate the ${key} key of ${name}`} dialog={rotate(key)} />
          </Secret>
        </div>
      ))}
    </section>
  );
}

function AddPolicy({ address, onClose }: { address: string; onClose(): void }) {
  const form = useForm(
    { name: "", Send: true, Listen: false, Manage: false },
    ({ name, ...ticked }) => {
      const rights = Object.entries(ticked).filter(([, isTicked]) => isTicked || ticked.Manage);
      return api.post(address, { name: name.trim(), rights: rights.map(([right]) => right) });
    },
    { success: "Added the policy.", onDone: onClose },
  );
  const hints = HINTS[useNamespace().kind];
  const implied = form.values.Manage && { value: true, disabled: true };
  return (
    <FormDialog title="Add policy" form={form} submitLabel="Add" onClose={onClose}>
      <TextField {...form.field("name")} label="Name" required />
      <Checkbox {...form.field("Send")} {...implied} label="Send" hint={hints.Send} />
      <Checkbox {...form.field("Listen")} {...implied} label="Listen" hint={hints.Listen} />
      <Checkbox
        {...form.field("Manage")}
        label="Manage"
        hint="Create, change and delete entities. It includes the other two."
      />
    </FormDialog>
  );
}
