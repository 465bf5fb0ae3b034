import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { DEFAULT_RESOURCE_GROUP } from "../../../src/resources/placement.ts";
import type { DeclaredParameter } from "../../../src/templates/deployment/declared-parameters.ts";
import type { Deployment } from "../../../src/templates/deployment/deploy.ts";
import { type ApiError, api } from "../../api/client.ts";
import { Button } from "../../ui/button.tsx";
import { Confirm } from "../../ui/dialog.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { SelectField, TextArea, TextField } from "../../ui/fields.tsx";
import { type Binding, Form, useForm } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { Loading, Notice } from "../../ui/states.tsx";
import { FilePicker, type TextFile } from "./file-picker.tsx";
import { countChanges, describeCounts, Report } from "./report.tsx";

interface Files {
  readonly template?: TextFile;
  readonly parameters?: TextFile;
}

/** It keeps a parameter's field apart from the deployment's own, whatever it is called. */
const PREFIX = "parameter:";

export function DeployTab() {
  const [files, setFiles] = useState<Files>({});
  const declared = useQuery({
    queryKey: ["parameters", files],
    queryFn: ({ signal }) => api.post<DeclaredParameter[]>("/deployments/parameters", files, signal),
    enabled: files.template !== undefined,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <>
      <div className="halves">
        <FilePicker
          label="Template"
          hint="Choose or drop an ARM template."
          file={files.template}
          onChange={(template) => setFiles((current) => ({ ...current, template }))}
        />
        <FilePicker
          label="Parameters file"
          hint="Optional. You can type the values instead."
          file={files.parameters}
          onChange={(parameters) => setFiles((current) => ({ ...current, parameters }))}
        />
      </div>
      {!files.template && (
        <p className="muted">
          You see the changes before anything is applied. A deployment creates and updates, and never deletes
          a message.
        </p>
      )}
      {files.template && declared.isPending && <Loading />}
      {files.template && declared.error && <Notice tone="danger">{declared.error.message}</Notice>}
      {files.template && declared.data && <DeployForm files={files} declared={declared.data} />}
    </>
  );
}

function DeployForm({ files, declared }: { files: Files; declared: readonly DeclaredParameter[] }) {
  const [shown, setShown] = useState<{ deployment: Deployment; inputs: readonly unknown[] }>();

  function requestOf(typed: Record<string, string>) {
    const given = declared.map(({ name }) => [name, typed[PREFIX + name]]).filter(([, text]) => text);
    const { resourceGroup, deploymentName } = typed;
    return { ...files, values: Object.fromEntries(given), resourceGroup, name: deploymentName || undefined };
  }

  function fieldOf({ message }: ApiError): string | undefined {
    const named = /parameters? '([^']+)'/i.exec(message)?.[1]?.toLowerCase();
    const parameter = declared.find(({ name }) => name.toLowerCase() === named);
    if (parameter) return PREFIX + parameter.name;
    return message.includes("resourceGroup") && !message.includes("resourceGroup(")
      ? "resourceGroup"
      : undefined;
  }

  const initial: Record<string, string> = { resourceGroup: DEFAULT_RESOURCE_GROUP };
  const form = useForm(
    initial,
    async (typed) => ({
      deployment: await api.post<Deployment>("/deployments/what-if", requestOf(typed)),
      inputs: [files, typed],
    }),
    { fieldOf, onDone: setShown },
  );
  const field = (name: string) => ({ ...form.field(name), value: form.values[name] ?? "" });
  // What is deployed must be what was previewed.
  const deployment =
    shown?.inputs[0] === files && shown.inputs[1] === form.values ? shown.deployment : undefined;

  const confirm = (preview: Deployment) => (close: () => void) => (
    <Confirm
      title={`Deploy ${preview.name}?`}
      confirmLabel="Deploy"
      isDestructive={false}
      success="Deployed."
      action={() => api.post<Deployment>("/deployments", requestOf(form.values))}
      onDone={(done) => setShown({ deployment: done, inputs: [files, form.values] })}
      onClose={close}
    >
      {describeCounts(countChanges(preview), true)}, in the resource group {preview.resourceGroup}.
    </Confirm>
  );
  const preview = (
    <Button type="submit" variant={deployment?.isWhatIf ? "plain" : "primary"} isBusy={form.isPending}>
      Preview changes
    </Button>
  );
  return (
    <>
      <Card title="Parameters" description={declared.length === 0 ? "This template has none." : undefined}>
        <Form form={form} footer={preview}>
          <div className="halves">
            {declared.map((parameter) => (
              <ParameterField
                key={parameter.name}
                parameter={parameter}
                binding={field(PREFIX + parameter.name)}
              />
            ))}
          </div>
          <h3 className="divided">Deployment</h3>
          <div className="halves">
            <TextField
              {...field("resourceGroup")}
              label="Resource group"
              hint="It is made if it does not exist."
            />
            <TextField {...field("deploymentName")} label="Deployment name" placeholder="The file's name" />
          </div>
        </Form>
      </Card>
      {deployment && (
        <Report
          deployment={deployment}
          action={
            deployment.isWhatIf && (
              <DialogButton variant="primary" dialog={confirm(deployment)}>
                Deploy
              </DialogButton>
            )
          }
        />
      )}
    </>
  );
}

function ParameterField({ parameter, binding }: { parameter: DeclaredParameter; binding: Binding<string> }) {
  const { name, type, description, fallback, fallbackValue } = parameter;
  const origin = { file: "From the file", default: "Default", none: "Required" }[fallback];
  const placeholder = fallbackValue ? `${origin}: ${fallbackValue}` : origin;
  const shared = { ...binding, label: name, hint: description, required: fallback === "none" };
  const allowed = parameter.allowedValues ?? (type === "Bool" ? ["true", "false"] : undefined);
  if (allowed)
    return (
      <SelectField {...shared} options={[{ value: "", label: placeholder }, ...allowed.filter(Boolean)]} />
    );
  if (type === "Object" || type === "Array")
    return <TextArea {...shared} rows={3} placeholder={placeholder} />;
  return (
    <TextField
      {...shared}
      type={type?.startsWith("Secure") ? "password" : "text"}
      inputMode={type === "Int" ? "numeric" : undefined}
      placeholder={placeholder}
    />
  );
}
