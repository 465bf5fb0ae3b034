import { DownloadIcon } from "@primer/octicons-react";
import type { DeploymentList } from "../../../src/api/host/deployment-list.ts";
import { DEFAULT_RESOURCE_GROUP } from "../../../src/resources/placement.ts";
import type { ExportedTemplate } from "../../../src/templates/export/export.ts";
import { namespacePath } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { formatBytes } from "../../format.ts";
import { Button } from "../../ui/button.tsx";
import { CodeBlock, download } from "../../ui/copy.tsx";
import { SelectField } from "../../ui/fields.tsx";
import { Card } from "../../ui/page.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { Notes } from "./report.tsx";

/** A browser takes seconds to lay out more. */
const SHOWN_CHARACTERS_MAX = 300_000;

export function ExportTab() {
  const [{ group, namespace }, setView] = useUrlState({
    group: DEFAULT_RESOURCE_GROUP as string,
    namespace: "",
  });
  const groups = useGet<DeploymentList>("/deployments").data?.resourceGroups ?? [];
  const namespaces = useGet<{ name: string }[]>("/namespaces").data?.map(({ name }) => name) ?? [];
  const exported = useGet<ExportedTemplate>(
    namespace ? `${namespacePath(namespace)}/template` : "/template",
    {
      query: { resourceGroup: namespace ? undefined : group },
    },
  );
  const text = exported.data ? `${JSON.stringify(exported.data.template, null, 2)}\n` : "";
  const save = (
    <Button icon={DownloadIcon} disabled={!text} onClick={() => download(`${namespace || group}.json`, text)}>
      Download
    </Button>
  );
  return (
    <Card
      title="Export a template"
      description="It deploys here and to Azure, and holds no keys or messages."
      actions={save}
    >
      <div className="halves">
        <SelectField
          label="Namespace"
          options={[{ value: "", label: "All in a resource group" }, ...namespaces]}
          value={namespace}
          onChange={(next) => setView({ namespace: next })}
        />
        {!namespace && (
          <SelectField
            label="Resource group"
            options={groups}
            value={group}
            onChange={(next) => setView({ group: next })}
          />
        )}
      </div>
      <Loaded query={exported}>
        {({ warnings }) => (
          <>
            <Notes tone="warning" title="Warnings" lines={warnings} />
            {text.length > SHOWN_CHARACTERS_MAX ? (
              <Notice>
                At {formatBytes(text.length)} the template is too long to show. Download it instead.
              </Notice>
            ) : (
              <CodeBlock text={text} label="the template" />
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
