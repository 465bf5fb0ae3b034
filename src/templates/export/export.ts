/** Writes namespaces as a template that deploys back to the same state. */

import { hostErrors } from "../../errors/host.ts";
import { languageErrors } from "../../errors/template-language.ts";
import { groupOf } from "../../resources/placement.ts";
import type { Draft } from "../arm/draft.ts";
import type { NamespaceDraft } from "../arm/namespace-draft.ts";
import { plain } from "../arm/reading.ts";
import type { Group } from "../language/ids.ts";
import { AZURE_RESOURCES_MAX } from "../language/limits.ts";
import { type JsonObject, sameText } from "../language/values.ts";
import { NamespaceExport } from "./namespace-export.ts";
import { NameWriter, quoted } from "./writing.ts";

export interface ExportedTemplate {
  readonly template: JsonObject;
  /** What a template cannot say exactly. */
  readonly warnings: readonly string[];
}

const SCHEMA = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";

function chosen(
  draft: Draft,
  { resourceGroup }: Group,
  names: readonly string[] | undefined,
): NamespaceDraft[] {
  if (!names) return draft.all().filter(({ description }) => sameText(groupOf(description), resourceGroup));
  return names.map((name) => {
    const namespace = draft.find(name);
    if (!namespace) throw hostErrors.unknownNamespace(name);
    return namespace;
  });
}

/** A lone namespace's name is the parameter `namespaceName`, so that the template can also make a copy. */
export function exportTemplate(
  draft: Draft,
  group: Group,
  namespaceNames?: readonly string[],
): ExportedTemplate {
  const namespaces = chosen(draft, group, namespaceNames);
  const [lone] = namespaces.length === 1 ? namespaces : [];
  const exports = namespaces.map((namespace) => {
    const name = lone ? "parameters('namespaceName')" : quoted(namespace.description.name);
    return new NamespaceExport(draft, namespace, new NameWriter(name));
  });

  const resources = exports.flatMap((one) => one.resources);
  const warnings = exports.flatMap((one) => one.warnings);
  if (resources.length > AZURE_RESOURCES_MAX)
    warnings.push(languageErrors.tooManyForAzure(AZURE_RESOURCES_MAX));
  const naming = lone ? { namespaceName: { type: "string", defaultValue: lone.description.name } } : {};
  const parameters = Object.assign(naming, ...exports.map((one) => one.parameters));
  return { template: plain({ $schema: SCHEMA, contentVersion: "1.0.0.0", parameters, resources }), warnings };
}
