/** A load in an Excel workbook, as Azure's portal exports a chart. */

import { unzipSync, zipSync } from "fflate";
import readWorkbookFile from "read-excel-file/universal";
import { BuswayError } from "../../errors/busway-error.ts";
import { loadErrors } from "../../errors/loads.ts";
import { findLayout } from "./layout.ts";
import type { ReadingOptions, Row, Series } from "./recording.ts";
import { TableReader } from "./table.ts";

const UNPACKED_MIB_MAX = 256;

export async function readWorkbook(
  file: string,
  bytes: Uint8Array,
  options: ReadingOptions,
): Promise<Series[]> {
  const sheets = await sheetsOf(file, bytes);
  const wanted = options.sheet?.trim().toLowerCase();
  const chosen = sheets.filter(({ sheet }) => wanted === undefined || sheet.toLowerCase() === wanted);
  if (chosen.length === 0)
    throw loadErrors.noSuchSheet(
      file,
      options.sheet,
      sheets.map(({ sheet }) => sheet),
    );

  const tables = chosen.flatMap(({ sheet, data }) => {
    const rows = data as Row[];
    const name = sheets.length > 1 ? `${file}[${sheet}]` : file;
    const layout = findLayout(name, rows, options.timeColumn);
    return layout && rows.length > layout.headingRow + 2 ? [{ sheet, file: name, rows, layout }] : [];
  });
  const [table, other] = tables;
  if (!table) throw loadErrors.noTable(file);
  if (other)
    throw loadErrors.ambiguousSheet(
      file,
      tables.map(({ sheet }) => sheet),
    );
  const reader = new TableReader(table.file, table.layout, options);
  for (const row of table.rows) reader.add(row);
  return reader.finish();
}

async function sheetsOf(file: string, bytes: Uint8Array) {
  try {
    return await readWorkbookFile(withinLimit(file, bytes));
  } catch (error) {
    throw error instanceof BuswayError ? error : loadErrors.badWorkbook(file);
  }
}

/** The library unpacks without a limit, so it is handed an archive that is unpacked already. */
function withinLimit(file: string, bytes: Uint8Array): Uint8Array {
  let unpackedBytes = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      const isRead = /\.(?:xml|rels)$/.test(name);
      if (isRead) unpackedBytes += originalSize;
      if (unpackedBytes > UNPACKED_MIB_MAX * 2 ** 20) throw loadErrors.tooLarge(file, UNPACKED_MIB_MAX);
      return isRead;
    },
  });
  return zipSync(parts, { level: 0 });
}
