/** Evaluates a template with no server, and builds the small ones that tests of the language need. */

import { targetOf, withEvaluation } from "../../src/templates/deployment/session.ts";
import { Source } from "../../src/templates/deployment/source.ts";
import { template } from "./support.ts";

export const GROUP = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/busway";

/** The names of the resources in the order of their deployment, and the outputs. */
export function run(content, { values = {}, parameters = undefined } = {}) {
  const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
  const file = parameters && { name: "dev.json", content: JSON.stringify(parameters, null, 2) };
  const source = new Source({ template: { name: "main.json", content: text }, parameters: file, values });
  const resources = [];
  const state = { needs: () => true, deploy: ({ name, body }) => resources.push({ ...body, name }) };
  const options = { state, nowMs: Date.UTC(2030, 0, 31, 12), seed: "seed" };
  const outputs = withEvaluation(source, targetOf("main.json"), options, (evaluation) => {
    evaluation.visitAll();
    return Object.entries(evaluation.outputs()).map(([name, { value }]) => [name, value]);
  });
  return { resources, names: resources.map(({ name }) => name), outputs: Object.fromEntries(outputs) };
}

export const outputting = (value, rest = {}) =>
  template([], { languageVersion: "2.0", outputs: { x: { value } }, ...rest });
export const resultOf = (value, rest = {}, given = {}) => run(outputting(value, rest), given).outputs.x;
export const thing = (name, rest = {}) => ({ type: "Test.Things/things", name, ...rest });
export const lambda = (...parts) =>
  `lambda(${parts.slice(0, -1).map((name) => `'${name}'`)}, ${parts.at(-1)})`;
export const x = "lambdaVariables('x')";
export const y = "lambdaVariables('y')";
