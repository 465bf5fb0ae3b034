/** Changes to entities and rules, under load. */

import { declareEntities } from "../../../src/resources/declarations.ts";
import { entityPath } from "../../../src/resources/paths.ts";
import { DELIVERIES_MIN, entitiesWith, parityRule, sub } from "../topology.ts";

function declared(path, changes) {
  const all = declareEntities(entitiesWith(path, changes), "Premium");
  return all.find(({ description }) => entityPath(description) === path);
}

const FORWARDING = ["toUnique", sub("toPlain")];

export const settingsOf = (model, path) => model.register(`The revision of ${path}`, "first");
export const UPDATED = ["plain", "sessions", "spills", sub("all"), ...FORWARDING];

export function update({ world, broker }) {
  const { random, model } = world;
  const { target } = world.focus;
  const path = UPDATED.includes(target) && random.below(2) === 0 ? target : random.pick(UPDATED);
  const changes = {
    lockDuration: random.pick(["PT5S", "PT30S", "PT1M"]),
    maxDeliveryCount: FORWARDING.includes(path) ? 1 : DELIVERIES_MIN + random.below(3),
  };
  if (path === "plain")
    changes.status = random.pick(["Active", "Active", "Active", "SendDisabled", "ReceiveDisabled"]);
  if (FORWARDING.includes(path) && random.below(3) === 0) changes.forwardTo = undefined;
  return world.attempt(`update ${path}`, [], async (operation) => {
    const userMetadata = String(operation.startedAt);
    settingsOf(model, path).write(operation, userMetadata);
    if (path === "plain") model.register("status", "Active").write(operation, changes.status);
    await broker.admin.update(declared(path, { ...changes, userMetadata }).description);
    world.tally.add("entity updated");
  });
}

export function changeRule({ world, broker }) {
  const path = sub("shifting");
  const parity = world.random.below(2);
  return world.attempt(`take parity ${parity}`, [], async (operation) => {
    world.model.homes.get(path).register.write(operation, parity);
    const declaration = declared(path, { rules: [parityRule(parity)] });
    if (world.random.below(2) === 0) await broker.admin.apply([declaration]);
    else await broker.admin.updateRule(path, declaration.rules[0]);
    world.tally.add("rule changed");
  });
}

export function createOrDelete({ world, broker }) {
  const path = world.random.pick(["passing", sub("passing")]);
  const { register } = world.model.homes.get(path);
  const exists = broker.admin.find(path) !== undefined;
  if (exists && world.random.below(2) === 0) return;
  return world.attempt(`${exists ? "delete" : "create"} ${path}`, [path], async (operation) => {
    const generation = exists ? 0 : operation.startedAt;
    register.write(operation, generation);
    if (exists) await broker.admin.delete(path);
    else await broker.admin.create(declared(path, { userMetadata: String(generation) }));
    world.tally.add(exists ? "entity deleted" : "entity created");
  });
}
