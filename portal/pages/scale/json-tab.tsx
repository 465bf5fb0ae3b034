import { DownloadIcon } from "@primer/octicons-react";
import { Button } from "../../ui/button.tsx";
import { CodeBlock, download } from "../../ui/copy.tsx";
import { Card } from "../../ui/page.tsx";
import { useEditor } from "./editor.ts";
import { NoSetting } from "./no-setting.tsx";

const API_VERSION = "2022-10-01";

export function JsonTab() {
  const { resource, saved, choices, isSettingChanged } = useEditor();
  if (!saved && !resource.properties.enabled) return <NoSetting>Its JSON will be shown here.</NoSetting>;
  const { type, name, tags, properties } = resource;
  // Busway's own label for a place is no region of Azure's.
  const isPlaced = ![undefined, "local"].includes(resource.location);
  const location = isPlaced ? resource.location : "[resourceGroup().location]";
  const literal = JSON.parse(
    JSON.stringify({ name: name ?? choices.advised.name, tags, properties }),
    escaped,
  );
  const text = JSON.stringify({ type, apiVersion: API_VERSION, location, ...literal }, null, 2);
  return (
    <Card
      title="Autoscale setting"
      description={`Ready to paste into a template's resources.${isSettingChanged ? " It includes your unsaved changes." : ""}`}
      actions={
        <Button icon={DownloadIcon} onClick={() => download(`${literal.name}.json`, `${text}\n`)}>
          Download
        </Button>
      }
    >
      <div className="tall-code">
        <CodeBlock text={text} label="the JSON" />
      </div>
    </Card>
  );
}

/** In a template, text in square brackets is an expression unless its first bracket is doubled. */
function escaped(_key: string, value: unknown): unknown {
  return typeof value === "string" && /^\[.*\]$/s.test(value) ? `[${value}` : value;
}
