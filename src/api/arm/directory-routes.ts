/** The tenant, subscriptions and providers, which tools look up before they do anything. Any subscription exists. */

import { armErrors } from "../../errors/arm.ts";
import { DEFAULT_LOCATION, DEFAULT_SUBSCRIPTION_ID } from "../../resources/placement.ts";
import { KINDS } from "../../templates/arm/kinds/table.ts";
import { sameText } from "../../templates/language/values.ts";
import { type Call, type Route, SUBSCRIPTION } from "./call.ts";

const TENANT_ID = DEFAULT_SUBSCRIPTION_ID;

/** Every version is served alike. A tool that has none of its own takes one from here. */
const PROVIDERS: Readonly<Record<string, string>> = {
  "Microsoft.ServiceBus": "2024-01-01",
  "Microsoft.Relay": "2024-01-01",
  "Microsoft.Insights": "2022-10-01",
  "Microsoft.Resources": "2025-04-01",
};

const TYPES = [
  ...KINDS.map(({ type }) => type),
  "Microsoft.Resources/resourceGroups",
  "Microsoft.Resources/deployments",
];

const listOf = (value: unknown[]) => ({ body: { value } });
const typesOf = (provider: string) => TYPES.filter((type) => type.startsWith(`${provider}/`));

function viewSubscription(subscriptionId: string) {
  const id = `/subscriptions/${subscriptionId}`;
  return { id, subscriptionId, tenantId: TENANT_ID, displayName: "Busway", state: "Enabled" };
}

function providerNamed(name: string): string {
  const provider = Object.keys(PROVIDERS).find((known) => sameText(known, name));
  if (!provider) throw armErrors.otherProvider(name, Object.keys(PROVIDERS));
  return provider;
}

function viewProvider({ subscriptionId }: Call, namespace: string) {
  return {
    id: `/subscriptions/${subscriptionId}/providers/${namespace}`,
    namespace,
    registrationState: "Registered",
    registrationPolicy: "RegistrationFree",
    resourceTypes: typesOf(namespace).map((type) => ({
      resourceType: type.slice(namespace.length + 1),
      locations: [],
      apiVersions: [PROVIDERS[namespace]],
    })),
  };
}

function operationsOf(provider: string) {
  return typesOf(provider).flatMap((resource) => {
    const actions = resource.endsWith("/authorizationRules")
      ? ["listKeys/action", "regenerateKeys/action"]
      : [];
    return ["read", "write", "delete", ...actions].map((operation) => ({
      name: `${resource}/${operation}`,
      display: { provider, resource, operation },
    }));
  });
}

const showProvider = (call: Call) => ({ body: viewProvider(call, providerNamed(call.name)) });

export const DIRECTORY_ROUTES: readonly Route[] = [
  {
    method: "GET",
    pattern: "/tenants",
    answer: () => listOf([{ id: `/tenants/${TENANT_ID}`, tenantId: TENANT_ID, displayName: "Busway" }]),
  },
  {
    method: "GET",
    pattern: "/subscriptions",
    answer: () => listOf([viewSubscription(DEFAULT_SUBSCRIPTION_ID)]),
  },
  {
    method: "GET",
    pattern: SUBSCRIPTION,
    answer: (call) => ({ body: viewSubscription(call.subscriptionId) }),
  },
  {
    method: "GET",
    pattern: `${SUBSCRIPTION}/locations`,
    answer({ subscriptionId }) {
      const name = DEFAULT_LOCATION;
      return listOf([{ id: `/subscriptions/${subscriptionId}/locations/${name}`, name, displayName: name }]);
    },
  },
  {
    method: "GET",
    pattern: `${SUBSCRIPTION}/providers`,
    answer: (call) => listOf(Object.keys(PROVIDERS).map((provider) => viewProvider(call, provider))),
  },
  { method: "GET", pattern: `${SUBSCRIPTION}/providers/:name`, answer: showProvider },
  { method: "POST", pattern: `${SUBSCRIPTION}/providers/:name/register`, answer: showProvider },
  {
    method: "GET",
    pattern: "/providers/:name/operations",
    answer: ({ name }) => listOf(operationsOf(providerNamed(name))),
  },
];
