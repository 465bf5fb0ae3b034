import { PaperAirplaneIcon, PlusIcon, TrashIcon } from "@primer/octicons-react";
import type { DeliveryReport } from "../../../src/autoscale/contract.ts";
import type { EmailNotification, Notification, Webhook } from "../../../src/autoscale/setting/setting.ts";
import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useAction } from "../../api/queries.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { Checkbox, TextField } from "../../ui/fields.tsx";
import { Card } from "../../ui/page.tsx";
import { Notice } from "../../ui/states.tsx";
import { useEditor } from "./editor.ts";
import { Findings, refusalAt, useFindings } from "./findings.tsx";
import { NoSetting } from "./no-setting.tsx";

const NOBODY: Notification = { operation: "Scale", webhooks: [] };
const NO_EMAIL: EmailNotification = {
  sendToSubscriptionAdministrator: false,
  sendToSubscriptionCoAdministrators: false,
  customEmails: [],
};

export function NotifyTab() {
  const { resource, saved, editProperties } = useEditor();
  const findings = useFindings().filter(
    ({ path, code }) => path[0] === "notifications" && code !== "invalid",
  );
  if (!saved && !resource.properties.enabled)
    return <NoSetting>It can then tell you when it scales.</NoSetting>;
  const { notifications } = resource.properties;
  // A template may give several.
  const shown = notifications.length > 0 ? notifications : [NOBODY];
  return (
    <>
      {shown.map((notification, index) => (
        <Recipients
          // biome-ignore lint/suspicious/noArrayIndexKey: notifications have no names, and never move.
          key={index}
          index={index}
          notification={notification}
          onChange={(changes) =>
            editProperties({ notifications: shown.with(index, { ...notification, ...changes }) })
          }
        />
      ))}
      <Findings findings={findings} />
      <TestCard />
    </>
  );
}

interface RecipientsProps {
  readonly index: number;
  readonly notification: Notification;
  onChange(changes: Partial<Notification>): void;
}

function Recipients({ index, notification: { email = NO_EMAIL, webhooks }, onChange }: RecipientsProps) {
  const findings = useFindings().filter(({ path }) => path[0] === "notifications" && path[1] === index);
  const setEmail = (changes: Partial<EmailNotification>) => onChange({ email: { ...email, ...changes } });
  return (
    <div className="halves">
      <Card title="Email" description="Sent through the server that --smtp-url names.">
        <Checkbox
          label="Email administrators"
          hint="Those given with --admin-email."
          value={email.sendToSubscriptionAdministrator}
          onChange={(sendToSubscriptionAdministrator) => setEmail({ sendToSubscriptionAdministrator })}
        />
        <Checkbox
          label="Email co-administrators"
          hint="Those given with --co-admin-email."
          value={email.sendToSubscriptionCoAdministrators}
          onChange={(sendToSubscriptionCoAdministrators) => setEmail({ sendToSubscriptionCoAdministrators })}
        />
        <AddressList<string>
          noun="Address"
          placeholder="ops@example.com"
          items={email.customEmails}
          textOf={(address) => address}
          withText={(text) => text}
          // A refusal's path ends with the property that it names, which for a bare entry is the list's.
          errorAt={(at) => refusalAt(findings, "customEmails", at, "customEmails")}
          onChange={(customEmails) => setEmail({ customEmails })}
        />
      </Card>
      <Card title="Webhooks" description="Each change of units is posted in Azure's payload.">
        <AddressList<Webhook>
          noun="Webhook"
          placeholder="https://example.com/hooks/scale"
          items={webhooks}
          textOf={({ serviceUri }) => serviceUri}
          withText={(serviceUri, former) => ({ serviceUri, properties: former?.properties ?? {} })}
          errorAt={(at) => refusalAt(findings, "webhooks", at, "serviceUri")}
          onChange={(next) => onChange({ webhooks: next })}
        />
      </Card>
    </div>
  );
}

interface AddressListProps<Item> {
  readonly noun: string;
  readonly placeholder: string;
  readonly items: readonly Item[];
  textOf(item: Item): string;
  withText(text: string, former?: Item): Item;
  errorAt(index: number): string | undefined;
  onChange(items: Item[]): void;
}

function AddressList<Item>(props: AddressListProps<Item>) {
  const { noun, placeholder, items, textOf, withText, errorAt, onChange } = props;
  return (
    <div className="entries">
      {items.map((item, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: an entry is only its text, which is being typed.
        <div key={index} className="entry">
          <TextField
            label={`${noun} ${index + 1}`}
            isLabelHidden
            autoFocus={textOf(item) === ""}
            placeholder={placeholder}
            value={textOf(item)}
            error={textOf(item) === "" ? undefined : errorAt(index)}
            onChange={(text) => onChange(items.with(index, withText(text, item)))}
          />
          <IconButton
            icon={TrashIcon}
            label={`Remove ${noun.toLowerCase()} ${index + 1}`}
            onClick={() => onChange(items.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button icon={PlusIcon} onClick={() => onChange([...items, withText("")])}>
        Add {noun.toLowerCase()}
      </Button>
    </div>
  );
}

function TestCard() {
  const { base } = useNamespace();
  const { saved, isSettingChanged } = useEditor();
  const test = useAction(() => api.post<DeliveryReport[]>(`${base}/autoscale/test-notifications`));
  const isReady = saved !== null && !isSettingChanged;
  return (
    <Card
      title="Test"
      description={
        isReady ? "Tries each webhook and the email once." : "Save first: the test uses the saved setting."
      }
      actions={
        <Button
          icon={PaperAirplaneIcon}
          disabled={!isReady}
          isBusy={test.isPending}
          onClick={() => test.mutate()}
        >
          Send a test
        </Button>
      }
    >
      {test.data?.length === 0 && <Notice>There is nobody to notify.</Notice>}
      {test.data?.map(({ destination, delivered, cause }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two webhooks may share an origin.
        <Notice key={index} tone={delivered ? "success" : "danger"}>
          {delivered ? `Delivered to ${destination}.` : `Not delivered to ${destination}: ${cause}`}
        </Notice>
      ))}
    </Card>
  );
}
