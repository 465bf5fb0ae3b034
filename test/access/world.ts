/** A server with two namespaces of each kind, and every credential that a caller might bring to it. */

import { Agent } from "node:http";
import { expect, onTestFinished } from "vitest";
import { issueToken } from "../../src/api/arm/access-tokens.ts";
import { signSas } from "../../src/auth/sas.ts";
import { hostApi, http } from "../host/support.ts";
import { HOUR_MS, useRelay } from "../relay/support.ts";

const ALL = ["Manage", "Send", "Listen"];
/** The rules of each namespace, by name. */
const RULES = { Send: ["Send"], Listen: ["Listen"], both: ["Send", "Listen"], Manage: ALL, rotated: ALL };
const TOO_FEW = { Send: "Listen", Listen: "Send", Manage: "both" };
const ROLES = { Send: "Sender", Listen: "Receiver", Manage: "Owner", both: "Sender" };

const keyed = (name, fields = {}) => ({
  name,
  authorizationRules: [{ name: "own", rights: ALL }],
  ...fields,
});
/** The name of the other entity, `o`, is how that of `orders` begins. */
const MESSAGING = {
  queues: [keyed("orders"), keyed("o"), keyed("carts", { requiresSession: true })],
  topics: [keyed("events", { subscriptions: [{ name: "audit" }] })],
};
const RELAY = { hybridConnections: [keyed("hc"), keyed("o")] };

export async function useWorld(options = {}, surroundings = {}) {
  const relay = await useRelay(
    RELAY,
    { clock: "real", throttle: false, ...MESSAGING, ...options },
    surroundings,
  );
  const { host, realClock } = relay;
  const [port] = host.sharedPorts;
  const agent = new Agent({ keepAlive: true });
  onTestFinished(() => agent.destroy());

  const call = (method, path, body?) =>
    hostApi({ port, adminToken: host.adminToken.current }, { agent })(method, path, body);
  async function api(method, path, body?) {
    const answer = await call(method, path, body);
    expect(answer.body.error).toBeUndefined();
    return answer.body;
  }
  await api("POST", "/namespaces", { name: "southern", ...MESSAGING });
  await api("POST", "/namespaces", { name: "ferries", ...RELAY });

  const sign = (rule, path, lifeMs = HOUR_MS) =>
    signSas({
      resource: `sb://localhost/${path}`,
      keyName: rule.name,
      key: rule.primaryKey,
      expiresAtMs: realClock.now() + lifeMs,
    });

  async function keysOf(name, neighbourName) {
    const [namespace, neighbour] = [name, neighbourName].map((one) => host.namespaces.get(one));
    const path = `/namespaces/${name}`;
    const rules = {};
    for (const [name, rights] of Object.entries(RULES))
      rules[name] = await api("POST", `${path}/keys`, { name, rights });
    await api("POST", `${path}/keys/rotated/rotate`);
    const bearer = async (request, from = namespace) => `Bearer ${(await from.bearer.issue(request)).token}`;
    const revoked = await bearer({ role: "Owner" });
    await api("DELETE", `${path}/tokens`);
    const expired = await bearer({ role: "Owner", lifetimeMs: 1000 });
    const ownRule = (entity) =>
      (namespace.hybridConnections.find(entity) ?? namespace.broker.admin.find(entity).description)
        .authorizationRules[0];

    return {
      namespace,
      rules,
      ownRule,
      bearer,
      /** By what is wrong with them, for a caller who needs the right on the entity; "" is the namespace. */
      wrong: async (right, entity) => ({
        "no credential": undefined,
        "a forged signature": sign({ name: "Manage", primaryKey: "guess" }, ""),
        "an expired signature": sign(rules.Manage, "", -1000),
        "an expired bearer token": expired,
        "a rotated key": sign(rules.rotated, ""),
        "a revoked bearer token": revoked,
        "a key with too few rights": sign(rules[TOO_FEW[right]], ""),
        "a role with too few rights": await bearer({ role: ROLES[TOO_FEW[right]] }),
        "a signature for another entity": sign(rules.Manage, "o"),
        "another entity's key": sign(ownRule("o"), "o"),
        "another entity's key, signed for this one": sign(ownRule("o"), entity),
        "another entity's bearer token": await bearer({ role: "Owner", entity: "o" }),
        "another namespace's key": sign(neighbour.description.authorizationRules[0], ""),
        "another namespace's bearer token": await bearer({ role: "Owner" }, neighbour),
        "the admin token": `Bearer ${host.adminToken.current}`,
      }),
      /** Each gives the least that will do. */
      right: async (right, entity) => ({
        "a key with the right": sign(rules[right], entity),
        "a role with the right": await bearer({ role: ROLES[right], entity: entity || undefined }),
        ...(entity && { "the entity's own key": sign(ownRule(entity), entity) }),
      }),
    };
  }

  const request = (method, path, authorization, { body = undefined, headers = {}, to = port } = {}) =>
    http(to, method, path, { agent, body, headers: { ...(authorization && { authorization }), ...headers } });
  const form = { "content-type": "application/x-www-form-urlencoded" };
  const signIn = (secret, path = "/tenant/oauth2/token") =>
    request("POST", path, undefined, {
      body: `grant_type=client_credentials&client_secret=${encodeURIComponent(secret)}`,
      headers: form,
    });
  const armToken = async () => (await signIn(host.adminToken.current)).body.access_token;

  const formerAdminToken = host.adminToken.current;
  const formerArmToken = await armToken();
  await host.adminToken.rotate();
  const earlier = { now: () => realClock.now() - HOUR_MS - 1000 };
  const expiredArmToken = await issueToken({ adminToken: host.adminToken, realClock: earlier }, "t", "app");
  const messaging = await keysOf(host.defaultNamespace.description.name, "southern");
  const relaying = await keysOf("bridge", "ferries");
  await realClock.advance(2000);

  const former = { formerAdminToken, formerArmToken, expiredArmToken };
  return {
    host,
    port,
    realClock,
    relay,
    call,
    api,
    request,
    sign,
    signIn,
    armToken,
    messaging,
    relaying,
    ...former,
  };
}
