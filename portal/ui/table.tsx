import { ArrowDownIcon } from "@primer/octicons-react";
import type { ReactNode } from "react";

export interface Column<Row> {
  readonly header: string;
  /** Numbers align right. Actions do too, and hide their header. A filling column takes the width left. */
  readonly kind?: "number" | "actions" | "filling";
  /** Left out at phone width. */
  readonly isMinor?: boolean;
  readonly sortKey?: string;
  cell(row: Row): ReactNode;
}

interface TableProps<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly empty?: ReactNode;
  readonly sort?: { readonly key: string; onChange(key: string): void };
  keyOf(row: Row, index: number): string | number;
}

export function Table<Row>({ label, columns, rows, empty, sort, keyOf }: TableProps<Row>) {
  if (rows.length === 0 && empty) return empty;
  const classOf = ({ kind, isMinor }: Column<Row>) => `${kind ?? "text"}${isMinor ? " minor" : ""}`;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within the keyboard's reach.
    <section className="table" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <Heading key={column.header} className={classOf(column)} column={column} sort={sort} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf(row, index)}>
              {columns.map((column) => (
                <td key={column.header} className={classOf(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** Names sort upwards and numbers downwards, which is what one looks for. */
function Heading<Row>(props: { column: Column<Row>; className: string; sort: TableProps<Row>["sort"] }) {
  const { column, className, sort } = props;
  const { header, kind, sortKey } = column;
  const isSorted = sortKey !== undefined && sortKey === sort?.key;
  const direction = kind === "number" ? "descending" : "ascending";
  return (
    <th scope="col" className={className} aria-sort={isSorted ? direction : undefined}>
      {sort && sortKey ? (
        <button type="button" onClick={() => sort.onChange(sortKey)}>
          {header}
          {isSorted && <ArrowDownIcon size={12} />}
        </button>
      ) : (
        <span className={kind === "actions" ? "unseen" : undefined}>{header}</span>
      )}
    </th>
  );
}

export { CursorPager, Pager } from "./pager.tsx";
