import type { Command } from "commander";
import type {
  ConnectionGroupView,
  ConnectionsView,
  ConnectionView,
} from "../../api/host/connection-routes.ts";
import { showAmount } from "../../resources/quotas/amounts.ts";
import { type Columns, sentence, table } from "../layout.ts";
import { call, commandInNamespace, pathIn, report } from "./support.ts";

const SHOWN_ITEMS_MAX = 3;

const GROUP_COLUMNS: Columns<ConnectionGroupView> = {
  COUNT: ({ count }) => count,
  ADDRESS: ({ address }) => address,
  OLDEST: ({ connections }) => ageOf(connections[0]?.ageSeconds ?? 0),
  NEWEST: ({ connections }) => ageOf(connections.at(-1)?.ageSeconds ?? 0),
  IDS: ({ connections }) => firstOf(connections.map(({ id }) => id)),
  ENTITIES: ({ entities }) => firstOf(entities),
  LIBRARY: ({ library }) => library,
};

const COLUMNS: Columns<ConnectionView & Pick<ConnectionGroupView, "address" | "library">> = {
  ID: ({ id }) => id,
  ADDRESS: ({ address }) => address,
  AGE: ({ ageSeconds }) => ageOf(ageSeconds),
  LINKS: ({ links }) => links,
  ENTITIES: ({ entities }) => firstOf(entities),
  LIBRARY: ({ library }) => library,
};

export function addConnectionCommands(program: Command): void {
  const group = program.command("connections").description("show who holds the connections; close one");

  commandInNamespace(group, "list", "list them, grouped by address and client library", true)
    .option("--all", "a line for each connection")
    .action(({ all }, command) =>
      report(
        command,
        call<ConnectionsView>("GET", pathIn(command, "connections")),
        (view) => summaryOf(view) + (view.count === 0 ? "" : tableOf(view, all)),
      ),
    );

  commandInNamespace(group, "close <id>", "close a connection; its client may connect again").action(
    (id, _options, command) =>
      report(command, call<{ closed: number }>("DELETE", pathIn(command, "connections", id)), ({ closed }) =>
        sentence(`Closed connection ${closed}.`),
      ),
  );
}

function summaryOf({ count, limit, peak }: ConnectionsView): string {
  const [open, allowed, most] = [count, limit ?? Infinity, peak].map((amount) => showAmount(amount, "count"));
  return sentence(`Connections: ${open} of ${allowed}, peak ${most}.`);
}

function tableOf({ groups }: ConnectionsView, isEach: boolean): string {
  if (!isEach) return table(groups, GROUP_COLUMNS);
  const rows = groups.flatMap(({ address, library, connections }) =>
    connections.map((connection) => ({ ...connection, address, library })),
  );
  return table(rows, COLUMNS);
}

function firstOf(items: readonly (string | number)[]): string | null {
  const more = items.length - SHOWN_ITEMS_MAX;
  return items.slice(0, SHOWN_ITEMS_MAX).join(", ") + (more > 0 ? ` and ${more} more` : "") || null;
}

function ageOf(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} d`;
}
