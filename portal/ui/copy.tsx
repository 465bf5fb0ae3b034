/** Ways to take text out of the portal. */

import { CopyIcon, EyeClosedIcon, EyeIcon, type Icon } from "@primer/octicons-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "./button.tsx";
import { toast } from "./toast.tsx";

export function CopyButton({ text, label, icon = CopyIcon }: { text: string; label: string; icon?: Icon }) {
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      toast("Copied.");
    } catch {
      toast("The browser did not allow copying. Select the text and copy it.", "danger");
    }
  }
  return <IconButton icon={icon} label={`Copy ${label}`} onClick={copy} />;
}

/** Hidden until asked for, since portals get shown on shared screens. */
export function Secret({ value, label, children }: { value: string; label: string; children?: ReactNode }) {
  const [isShown, setShown] = useState(false);
  const masked = value.includes("Key=") ? value.replace(/(?<=Key=)[^;]*/, "••••••••") : "•".repeat(24);
  return (
    <div className="secret">
      <code>{isShown ? value : masked}</code>
      <IconButton
        icon={isShown ? EyeClosedIcon : EyeIcon}
        label={`${isShown ? "Hide" : "Show"} ${label}`}
        onClick={() => setShown(!isShown)}
      />
      <CopyButton text={value} label={label} />
      {children}
    </div>
  );
}

export function CodeBlock({ text, label }: { text: string; label: string }) {
  return (
    <div className="code-block">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within the keyboard's reach. */}
      <pre tabIndex={0}>{text}</pre>
      <CopyButton text={text} label={label} />
    </div>
  );
}

/** Always as plain bytes, so that a browser never renders them as a page of this origin. */
export function download(fileName: string, content: BlobPart): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}
