import { ruleFailures } from "../../errors/rules.ts";
import type { MessageDraft } from "../message-draft.ts";
import { compileExpression, type FieldOf } from "./compile-expression.ts";
import type { Statement } from "./syntax.ts";

/** Throws a RuleFailure at the first statement that fails, and leaves the earlier ones' effects in the draft. */
export type Action = (draft: MessageDraft) => void;

export function compileAction(statements: readonly Statement[], fieldOf: FieldOf): Action {
  const steps = statements.map((statement) => compileStatement(statement, fieldOf));
  return (draft) => {
    for (const step of steps) step(draft);
  };
}

function compileStatement(statement: Statement, fieldOf: FieldOf): Action {
  switch (statement.kind) {
    case "setUser": {
      const { evaluate } = compileExpression(statement.value, fieldOf);
      return (draft) => draft.setUser(statement.name, evaluate(draft) ?? null);
    }
    case "setSystem": {
      const { evaluate } = compileExpression(statement.value, fieldOf);
      return (draft) => draft.setSystem(statement.name, evaluate(draft) ?? null);
    }
    case "removeUser":
      return (draft) => draft.removeUser(statement.name);
    case "removeSystem":
      return () => {
        throw ruleFailures.systemPropertyRemoved(statement.name);
      };
  }
}
