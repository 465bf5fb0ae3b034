/** Lets the broker come to rest, and reads all that it holds, as a client would. */

import { BuswayError } from "../../src/errors/busway-error.ts";
import { parseAddress } from "../../src/resources/paths.ts";
import { settingsOf, UPDATED } from "./clients/administering.ts";
import { shownIn } from "./clients/messages.ts";
import { stateOf } from "./clients/sessions.ts";
import { checkCensus } from "./model/census.ts";
import { check, Violation } from "./model/violation.ts";
import { hasSessions, isPassing, PATHS, PLACES, SESSION_IDS, sub } from "./topology.ts";

export async function rest(world) {
  const passRetries = world.faults.calm();
  world.isFrozen = true;
  do {
    if (!world.isUp) await world.open();
    await world.answered();
    await world.wait(world.rig.broker.settled(), "Background work");
    passRetries();
  } while (!world.isUp || world.pending.size > 0 || world.time.ring({ isEager: true }) > 0);
}

export async function census(world) {
  const { model, rig } = world;
  world.note("census");
  await rest(world);
  for (const { place, session } of world.links.filter(({ credit }) => credit > 0)) {
    model.starved(place, session?.id, model.begin());
  }
  for (const link of world.links.filter(({ session }) => session)) link.close();
  await rest(world);
  const counting = withReceiving(rig.broker.admin, model, () => count(world)).catch((cause) => {
    throw cause instanceof BuswayError
      ? new Violation("refusal", `A census was told: ${cause.message}`, { cause })
      : cause;
  });
  await world.wait(counting, "A census");
  world.audit();
  world.faults.resume();
  world.isFrozen = false;
}

/** A queue that is closed to receivers cannot be peeked at, so this opens it first. */
async function withReceiving(admin, model, action) {
  const { description } = admin.find("plain");
  const status = model.register("status", "Active");
  status.settle(description.status, model.time.moment());
  if (description.status !== "ReceiveDisabled") return action();
  const operation = model.begin();
  status.write(operation, "Active");
  await admin.update({ ...description, status: "Active" });
  model.end(operation, "done");
  return action();
}

async function count({ model, rig: { broker } }) {
  const { admin } = broker;
  const moment = model.time.moment();
  for (const path of PATHS.filter(isPassing)) {
    model.homes.get(path).register.settle(Number(admin.find(path)?.description.userMetadata ?? 0), moment);
  }
  for (const path of UPDATED)
    settingsOf(model, path).settle(admin.find(path).description.userMetadata ?? "first", moment);
  const [{ rule }, ...otherRules] = admin.listRules(sub("shifting"), { skip: 0, top: 10 });
  check(otherRules.length === 0, "invented", sub("shifting"), "has a second rule");
  model.homes.get(sub("shifting")).register.settle(Number(rule.filter.expression.at(-1)), moment);

  const read = async (path) => {
    const { counts, sizeInBytes, description } = admin.find(path);
    const listing = PLACES.filter(({ entity }) => entity === path).map(async (place) => ({
      place,
      listed: await peekAll(broker, place.path),
    }));
    const places = await Promise.all(listing);
    const stateBytes = hasSessions(path) ? await readStates(broker, model, path) : 0;
    const isForwarding = path === "topic" || description.forwardTo !== undefined;
    return { path, counts, sizeInBytes, stateBytes, isForwarding, places };
  };
  checkCensus(model, await Promise.all(PATHS.filter((path) => admin.find(path)).map(read)));
}

export async function peekAll(broker, path: string) {
  const all = [];
  for (;;) {
    const request = { fromSequenceNumber: BigInt((all.at(-1)?.sequenceNumber ?? 0) + 1), count: 250 };
    const page = await broker.messaging.peek(parseAddress(path), request);
    if (page.length === 0) return all;
    all.push(...page.map((bytes) => shownIn({ bytes })));
  }
}

/** Returns their size, unless a session is still locked for a request's messages and so cannot be read. */
async function readStates(broker, model, path: string) {
  const endpoint = broker.endpoint(parseAddress(path));
  let bytes = 0;
  for (const sessionId of SESSION_IDS) {
    const claim = { sessionId, owner: {}, waitMs: 0 };
    const session = await endpoint.acceptSession(claim).catch((error) => {
      if (error.kind !== "sessionCannotBeLocked") throw error;
    });
    const state = session && (await endpoint.getSessionState(claim).finally(() => session.release()));
    if (session) stateOf(model, path, sessionId).settle(state?.toString() ?? null, model.time.moment());
    bytes += session ? (state?.length ?? 0) : Number.NaN;
  }
  return Number.isNaN(bytes) ? undefined : bytes;
}
