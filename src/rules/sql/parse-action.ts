import { ruleErrors } from "../../errors/rules.ts";
import type { SqlExpression } from "../description.ts";
import { findSystemProperty, isSettable } from "../properties.ts";
import { ExpressionParser } from "./expression-parser.ts";
import type { Dialect } from "./scanner.ts";
import type { Statement } from "./syntax.ts";

const VERBS = ["SET", "REMOVE"] as const;
const ACTION: Dialect = { keywords: VERBS, punctuation: [";"], tokenNames: {} };

/** Throws a BuswayError for anything that Azure refuses. */
export function parseAction(sql: SqlExpression): Statement[] {
  const parser = new ExpressionParser(sql, ACTION);
  const { scanner } = parser;
  const statements: Statement[] = [];
  let expected: readonly string[] = VERBS;
  do {
    const verb = scanner.accept(...VERBS);
    if (verb === undefined) throw scanner.unexpected(...expected);
    statements.push(verb === "SET" ? parseSet(parser) : parseRemove(parser));
    expected = scanner.accept(";") ? [...VERBS, "EOF"] : [];
  } while (!scanner.isAt("EOF"));

  parser.finish();
  return statements;
}

function parseSet(parser: ExpressionParser): Statement {
  const { scope, name } = parser.qualifiedName();
  parser.scanner.expect("=");
  const value = parser.expression();
  if (scope === "user") return { kind: "setUser", name, value };
  const systemName = findSystemProperty(name);
  if (systemName === undefined || !isSettable(systemName)) throw ruleErrors.notSettable(name);
  return { kind: "setSystem", name: systemName, value };
}

/** Azure accepts the removal of any system name here, and fails it for each message. */
function parseRemove(parser: ExpressionParser): Statement {
  const { scope, name } = parser.qualifiedName();
  return { kind: scope === "user" ? "removeUser" : "removeSystem", name };
}
