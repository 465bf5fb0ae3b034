import {
  type AmqpValue,
  asFields,
  described,
  int,
  list,
  map,
  stringMap,
  timestamp,
} from "../../../amqp/values.ts";
import type { RuleInfo } from "../../../broker/contract.ts";
import { MANAGEMENT_CREDITS } from "../../../capacity/units/credits.ts";
import { messagingErrors } from "../../../errors/messaging.ts";
import { readRuleForm } from "../../../resources/rule.ts";
import type { Filter } from "../../../rules/description.ts";
import { toAmqpValue, toRuleValue } from "../../../rules/rule-value.ts";
import { Arguments } from "./arguments.ts";
import { type Operations, ok } from "./operation.ts";

/** The filters' codes have one hex digit fewer than the others. */
const Type = {
  rule: 0x13700000004,
  emptyAction: 0x13700000005,
  sqlAction: 0x13700000006,
  sql: 0x1370000006,
  true: 0x1370000007,
  false: 0x1370000008,
  correlation: 0x1370000009,
} as const;
const COMPATIBILITY_LEVEL = int(20);

/** In the order of the described list. */
const CORRELATION_KEYS = [
  ["correlationId", "correlation-id"],
  ["messageId", "message-id"],
  ["to", "to"],
  ["replyTo", "reply-to"],
  ["label", "label"],
  ["sessionId", "session-id"],
  ["replyToSessionId", "reply-to-session-id"],
  ["contentType", "content-type"],
] as const;

const CONSTANT_FILTERS = new Map<string, Filter>([
  ["1=1", { kind: "true" }],
  ["1=0", { kind: "false" }],
]);

function readFilter(description: Arguments): object {
  if (description.value("sql-filter") !== null) {
    const expression = new Arguments(description.value("sql-filter")).text("expression");
    return CONSTANT_FILTERS.get(expression) ?? { kind: "sql", expression };
  }
  if (description.value("correlation-filter") === null) {
    throw messagingErrors.badRequest("A rule needs a 'sql-filter' or a 'correlation-filter'.");
  }
  const filter = new Arguments(description.value("correlation-filter"));
  const tested = CORRELATION_KEYS.map(([field, key]) => [field, filter.optionalText(key)]);
  const properties = [...asFields(filter.value("properties"))].map(([name, value]) => [
    name,
    toRuleValue(value),
  ]);
  return {
    kind: "correlation",
    ...Object.fromEntries(tested.filter(([, text]) => text !== undefined)),
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
  };
}

function filterValue(filter: Filter): AmqpValue {
  if (filter.kind === "sql") return described(Type.sql, list([filter.expression, COMPATIBILITY_LEVEL]));
  if (filter.kind !== "correlation") return described(Type[filter.kind], list([]));
  const properties = Object.entries(filter.properties ?? {}).map(
    ([name, value]) => [name, toAmqpValue(value)] as const,
  );
  return described(
    Type.correlation,
    list([...CORRELATION_KEYS.map(([field]) => filter[field] ?? null), map(properties)]),
  );
}

function ruleValue({ rule, createdAtMs }: RuleInfo): AmqpValue {
  const action = rule.action
    ? described(Type.sqlAction, list([rule.action.expression, COMPATIBILITY_LEVEL]))
    : described(Type.emptyAction, list([]));
  const description = described(
    Type.rule,
    list([filterValue(rule.filter), action, rule.name, timestamp(createdAtMs)]),
  );
  return stringMap({ "rule-description": description });
}

export const ruleOperations: Operations = {
  "add-rule": {
    right: "Listen",
    transactions: "refuses",
    async run({ args, broker, budget, endpoint }) {
      budget.charge(MANAGEMENT_CREDITS);
      const description = new Arguments(args.value("rule-description"));
      const expression = new Arguments(description.value("sql-rule-action")).optionalText("expression");
      const rule = readRuleForm({
        name: args.text("rule-name"),
        filter: readFilter(description),
        ...(expression && { action: { expression } }),
      });
      await broker.admin.createRule(endpoint.entity.path, rule);
      return ok();
    },
  },

  "remove-rule": {
    right: "Listen",
    transactions: "refuses",
    async run({ args, broker, budget, endpoint }) {
      budget.charge(MANAGEMENT_CREDITS);
      await broker.admin.deleteRule(endpoint.entity.path, args.text("rule-name"));
      return ok();
    },
  },

  "enumerate-rules": {
    right: "Listen",
    transactions: "ignores",
    async run({ args, broker, budget, endpoint }) {
      budget.charge(MANAGEMENT_CREDITS);
      const page = { skip: Math.max(args.integer("skip"), 0), top: Math.max(args.integer("top"), 0) };
      return ok({ rules: list(broker.admin.listRules(endpoint.entity.path, page).map(ruleValue)) });
    },
  },
};
