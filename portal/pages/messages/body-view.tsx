import { type ReactNode, useMemo, useState } from "react";
import type { BodyView as Body } from "../../../src/api/host/message-json.ts";
import { formatBytes } from "../../format.ts";
import { CodeBlock } from "../../ui/copy.tsx";
import { Choices } from "../../ui/fields.tsx";
import { bytesOf, hexDump, indentJson } from "./body-text.ts";
import { formatOf } from "./draft.ts";

const VIEWS = { JSON: ["JSON", "Text", "Hex"], Text: ["Text", "Hex"], Binary: ["Hex", "Base64"] } as const;
const HEX_BYTES_MAX = 16 * 1024;

export function BodyView({ content, actions }: { content: Body; actions?: ReactNode }) {
  const { body, bodyEncoding, bodySize, isBodyCut } = content;
  const views: readonly string[] = useMemo(
    () => VIEWS[formatOf({ body, bodyEncoding })],
    [body, bodyEncoding],
  );
  const [chosen, setChosen] = useState("");
  const view = views.includes(chosen) ? chosen : (views[0] as string);
  const text = useMemo(() => {
    if (view === "Hex") return hexDump(bytesOf(body, bodyEncoding).subarray(0, HEX_BYTES_MAX));
    return view === "JSON" ? indentJson(body) : body;
  }, [view, body, bodyEncoding]);
  if (bodySize === 0) return <p className="muted">Empty.</p>;
  const isCut = isBodyCut || (view === "Hex" && bodySize > HEX_BYTES_MAX);
  return (
    <div className="stack tight">
      <div className="row">
        <Choices<string> label="Show as" isLabelHidden options={views} value={view} onChange={setChosen} />
        <span className="muted">
          {formatBytes(bodySize)}
          {isCut && ", of which this is the beginning"}
        </span>
        <span className="push">{actions}</span>
      </div>
      <CodeBlock text={text} label="the body" />
    </div>
  );
}
