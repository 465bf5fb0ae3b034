import type { CorrelationFilter, Filter } from "../../../src/rules/description.ts";
import { Badge } from "../../ui/states.tsx";

export type CorrelationField = Exclude<keyof CorrelationFilter, "kind" | "properties">;

export const CORRELATION_LABELS: Readonly<Record<CorrelationField, string>> = {
  label: "Subject",
  correlationId: "Correlation ID",
  messageId: "Message ID",
  contentType: "Content type",
  to: "To",
  replyTo: "Reply to",
  sessionId: "Session ID",
  replyToSessionId: "Reply-to session ID",
};

export const CORRELATION_FIELDS = Object.keys(CORRELATION_LABELS) as CorrelationField[];

export function FilterText({ filter }: { filter: Filter }) {
  if (filter.kind === "true") return <span>Every message</span>;
  if (filter.kind === "false") return <span>No message</span>;
  if (filter.kind === "sql") {
    const parameters = Object.entries(filter.parameters ?? {}).map(
      ([name, { value }]) => `${name} = ${value}`,
    );
    return (
      <span className="expression">
        <Badge>{filter.isSelector ? "JMS" : "SQL"}</Badge> <code>{filter.expression}</code>
        {parameters.length > 0 && <span className="muted"> with {parameters.join(", ")}</span>}
      </span>
    );
  }
  const system = CORRELATION_FIELDS.filter((name) => filter[name] !== undefined).map(
    (name) => `${CORRELATION_LABELS[name]} = '${filter[name]}'`,
  );
  const custom = Object.entries(filter.properties ?? {}).map(
    ([name, { type, value }]) => `${name} = ${type === "string" ? `'${value}'` : value}`,
  );
  return (
    <span className="expression">
      <Badge>Correlation</Badge> <code>{[...system, ...custom].join(", ")}</code>
    </span>
  );
}
