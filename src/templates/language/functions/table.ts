/** Every function of the template language, by its name in any letter case. */

import { languageErrors } from "../../../errors/template-language.ts";
import { closestChoice } from "../../../resources/suggestions.ts";
import { costing, type TemplateFunction, takes } from "../arguments.ts";
import { cidrFunctions } from "./cidr.ts";
import { collectionFunctions } from "./collections.ts";
import { dateFunctions } from "./dates.ts";
import { deploymentFunctions } from "./deployment.ts";
import { formatFunctions } from "./format.ts";
import { hashFunctions } from "./hashes.ts";
import { lambdaFunctions } from "./lambdas.ts";
import { logicFunctions } from "./logic.ts";
import { resourceFunctions } from "./resources.ts";
import { textFunctions } from "./text.ts";

const FUNCTIONS = {
  ...costing(10, cidrFunctions),
  ...collectionFunctions,
  ...costing(1000, dateFunctions),
  ...deploymentFunctions,
  ...costing(5, formatFunctions),
  ...costing(40, hashFunctions),
  ...lambdaFunctions,
  ...logicFunctions,
  ...costing(20, resourceFunctions),
  ...costing(5, textFunctions),
};

const BY_NAME = new Map(Object.entries(FUNCTIONS).map(([name, entry]) => [name.toLowerCase(), entry]));

/** Any name that begins with `list` is an action of some resource type. */
const OTHER_LIST = takes(1, 3, (args) => {
  throw languageErrors.onlyInAzure(args.text(0));
});

export function findFunction(name: string): TemplateFunction {
  const key = name.slice(name.indexOf(".") + 1).toLowerCase();
  const found = BY_NAME.get(key) ?? (key.startsWith("list") ? OTHER_LIST : undefined);
  if (!found) throw languageErrors.unknownFunction(name, closestChoice(name, Object.keys(FUNCTIONS)));
  return found;
}
