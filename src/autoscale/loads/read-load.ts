/** Reads a load from files, each in whichever format its first bytes show. */

import { createReadStream } from "node:fs";
import { configFileErrors } from "../../errors/config-file.ts";
import { loadErrors } from "../../errors/loads.ts";
import { type AssembledLoad, type AssemblyOptions, assembleLoad } from "./assemble.ts";
import type { ReadingOptions, Series } from "./recording.ts";
import { zoneNamed } from "./zone.ts";

const SIZE_MIB_MAX = 128;
const ZIP = "504b0304";
const OLD_EXCEL = "d0cf11e0";
/** Excel's "Unicode text" is UTF-16, and so is what Windows PowerShell redirects to a file. */
const UTF16_MARKS: Readonly<Record<string, string>> = { fffe: "utf-16le", feff: "utf-16be" };

export type LoadOptions = ReadingOptions & AssemblyOptions;

/** Several files may hold different metrics, or one metric's consecutive periods. */
export async function readLoad(
  files: string | readonly string[],
  options: LoadOptions,
): Promise<AssembledLoad> {
  if (options.timeZone !== undefined) zoneNamed(options.timeZone);
  const series: Series[][] = [];
  for (const file of [files].flat()) series.push(await readSeries(file, await readBytes(file), options));
  return assembleLoad(series.flat(), options);
}

export async function readSeries(file: string, bytes: Buffer, options: ReadingOptions): Promise<Series[]> {
  const series = await readFormat(file, bytes, options);
  if (series.length === 0) throw loadErrors.noValues(file);
  return series;
}

async function readFormat(file: string, bytes: Buffer, options: ReadingOptions): Promise<Series[]> {
  const signature = bytes.toString("hex", 0, 4);
  if (signature === OLD_EXCEL) throw loadErrors.badWorkbook(file);
  if (signature === ZIP) return (await import("./workbook.ts")).readWorkbook(file, bytes, options);
  const utf16 = UTF16_MARKS[signature.slice(0, 4)];
  if (!utf16 && bytes.subarray(0, 64).includes(0)) throw configFileErrors.notUtf8(file);

  // Times and numbers are ASCII, so another code page can spoil only a heading.
  const text = new TextDecoder(utf16).decode(bytes);
  const isJson = /^\s*(?:\/\/.*[\r\n]\s*)*(?:\{|\[\s*[{\]])/.test(text.slice(0, 4096));
  if (isJson) return (await import("./azure-json.ts")).readAzureJson(file, text, options);
  if (!/\d/.test(text)) throw loadErrors.noValues(file);
  return (await import("./csv.ts")).readCsv(file, text, options);
}

async function readBytes(file: string): Promise<Buffer> {
  const sizeMax = SIZE_MIB_MAX * 2 ** 20;
  // A pipe has no size to ask for, so read one byte past the limit.
  const stream = createReadStream(file, { end: sizeMax, highWaterMark: 2 ** 22 });
  const chunks = await stream.toArray().catch((error) => {
    throw configFileErrors.unreadable(file, String(error.code));
  });
  const bytes = Buffer.concat(chunks);
  if (bytes.length > sizeMax) throw loadErrors.tooLarge(file, SIZE_MIB_MAX);
  return bytes;
}
