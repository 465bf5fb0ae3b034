/** Parsed SQL, with its names resolved and its parameters replaced by their values. */

import type { SettableSystemProperty } from "../facts.ts";
import type { Property } from "../properties.ts";
import type { ArithmeticOperator, Sign } from "../values/arithmetic.ts";
import type { Comparison } from "../values/comparison.ts";
import type { Value } from "../values/value.ts";

export type Expression =
  | { readonly kind: "constant"; readonly value: Value }
  | { readonly kind: "property"; readonly property: Property }
  | { readonly kind: "propertyNamed"; readonly name: Expression }
  | { readonly kind: "newId" }
  | { readonly kind: "signed"; readonly sign: Sign; readonly operand: Expression }
  | {
      readonly kind: "arithmetic";
      readonly operator: ArithmeticOperator;
      readonly left: Expression;
      readonly right: Expression;
    };

export type Predicate =
  | { readonly kind: "and" | "or"; readonly left: Predicate; readonly right: Predicate }
  | { readonly kind: "not"; readonly operand: Predicate }
  | { readonly kind: "isNull" | "exists"; readonly property: Property }
  | { readonly kind: "in"; readonly subject: Expression; readonly items: readonly Expression[] }
  | {
      readonly kind: "compare";
      readonly comparison: Comparison;
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly kind: "like";
      readonly subject: Expression;
      readonly pattern: Expression;
      readonly escapeText: Expression;
    };

export type Statement =
  | { readonly kind: "setUser"; readonly name: string; readonly value: Expression }
  | { readonly kind: "setSystem"; readonly name: SettableSystemProperty; readonly value: Expression }
  | { readonly kind: "removeUser" | "removeSystem"; readonly name: string };
