import { FileCodeIcon, UploadIcon, XIcon } from "@primer/octicons-react";
import { useState } from "react";
import { formatBytes } from "../../format.ts";
import { IconButton } from "../../ui/button.tsx";

const BYTES_MAX = 16 * 2 ** 20;

export interface TextFile {
  readonly name: string;
  readonly content: string;
}

async function readFile(file: File): Promise<TextFile> {
  const { name, size } = file;
  if (/\.bicep(param)?$/i.test(name)) {
    throw new Error(`${name} is Bicep. Compile it with az bicep build, or deploy it with busway deploy.`);
  }
  if (size > BYTES_MAX) throw new Error(`${name} is larger than ${formatBytes(BYTES_MAX)}.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  // Windows PowerShell's redirection writes UTF-16.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
  try {
    return { name, content: new TextDecoder(encoding, { fatal: true }).decode(bytes) };
  } catch {
    throw new Error(`${name} is not UTF-8 text. Save it as UTF-8.`);
  }
}

interface Props {
  readonly label: string;
  readonly hint: string;
  readonly file: TextFile | undefined;
  onChange(file: TextFile | undefined): void;
}

/** The browser's own control covers the box unseen, so that a file can be dropped on it too. */
export function FilePicker({ label, hint, file, onChange }: Props) {
  const [error, setError] = useState<string>();

  async function take(input: HTMLInputElement): Promise<void> {
    const [chosen] = input.files ?? [];
    if (!chosen) return;
    setError(undefined);
    await readFile(chosen).then(onChange, (cause: Error) => setError(cause.message));
    // So that the same file can be chosen again once it has been corrected.
    input.value = "";
  }

  return (
    <div>
      <div className={file ? "file-picker chosen" : "file-picker"}>
        <input type="file" aria-label={label} onChange={({ target }) => take(target)} />
        {file ? <FileCodeIcon size={24} /> : <UploadIcon size={24} />}
        <div>
          <strong>{label}</strong>
          <p className="muted">{file?.name ?? hint}</p>
        </div>
        {file && (
          <IconButton icon={XIcon} label={`Remove ${file.name}`} onClick={() => onChange(undefined)} />
        )}
      </div>
      <p className="field-error" role={error && "alert"}>
        {error}
      </p>
    </div>
  );
}
