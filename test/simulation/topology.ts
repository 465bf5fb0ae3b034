/** The namespace that is simulated, and where its messages must go. A _home_ is a message's final queue. */

export const DELIVERIES_MIN = 3;
export const DUPLICATE_WINDOW_MS = 120_000;
export const DROPS_AFTER_MS = 60_000;
export const SESSION_IDS = ["a", "b", "doomed"];
/** One expired message takes its whole session with it, so only this session's have a time to live. */
export const DOOMED_SESSION = "doomed";

export const sub = (name) => `topic/Subscriptions/${name}`;
export const deadLettersOf = (path) => `${path}/$DeadLetterQueue`;
export const hasSessions = (path) => path.endsWith("sessions");
/** These come and go. */
export const isPassing = (path) => path.endsWith("passing");

const RECEIVING = {
  deadLetteringOnMessageExpiration: true,
  maxDeliveryCount: DELIVERIES_MIN,
  lockDuration: "PT30S",
};
const SENDING = { maxMessageSizeInKilobytes: 4096 };
/** Forwarding is no delivery, so even the tightest limits must not matter to it. */
const FORWARDING = { maxDeliveryCount: 1, lockDuration: "PT5S" };

export const parityRule = (parity) => ({ name: "parity", filter: `n % 2 = ${parity}` });

const QUEUES = {
  plain: {},
  sessions: { requiresSession: true },
  unique: { requiresDuplicateDetection: true, duplicateDetectionHistoryTimeWindow: "PT2M" },
  drops: { deadLetteringOnMessageExpiration: false, defaultMessageTimeToLive: "PT1M" },
  spills: { forwardDeadLetteredMessagesTo: "graveyard" },
  graveyard: {},
  toUnique: { ...FORWARDING, forwardTo: "unique" },
  toTopic: { ...FORWARDING, forwardTo: "topic" },
  passing: { userMetadata: "1" },
};
const SUBSCRIPTIONS = {
  all: {},
  marked: { rules: [{ name: "third", filter: "n % 3 = 0", action: "SET isMarked = TRUE" }] },
  shifting: { rules: [parityRule(0)] },
  sessions: { requiresSession: true },
  toPlain: { ...FORWARDING, forwardTo: "plain" },
  passing: { userMetadata: "1" },
};

/** The whole namespace, with these changes to one queue or subscription. */
export function entitiesWith(path = undefined, changes = {}) {
  const changesTo = (other) => (other === path ? changes : {});
  const queue = ([name, own]) => ({ name, ...RECEIVING, ...SENDING, ...own, ...changesTo(name) });
  const subscription = ([name, own]) => ({ name, ...RECEIVING, ...own, ...changesTo(sub(name)) });
  return {
    queues: Object.entries(QUEUES).map(queue),
    topics: [{ name: "topic", ...SENDING, subscriptions: Object.entries(SUBSCRIPTIONS).map(subscription) }],
  };
}

export const PATHS = [...Object.keys(QUEUES), "topic", ...Object.keys(SUBSCRIPTIONS).map(sub)];
export const TARGETS = [...Object.keys(QUEUES).filter((name) => name !== "graveyard"), "topic"];

/** What lies in these is on its way to one home, or with none named, to several. */
const TRANSITS = { toUnique: "unique", [sub("toPlain")]: "plain", toTopic: undefined, topic: undefined };
export const HOMES = PATHS.filter((path) => !(path in TRANSITS) && path !== "graveyard");

/** The homes that a message may reach. Whether it reaches the shifting and passing ones depends on when. */
export function homesOf(target, n) {
  if (target === "toUnique") return ["unique"];
  if (!(target in TRANSITS)) return [target];
  const takers = Object.keys(SUBSCRIPTIONS).filter((name) => name !== "marked" || n % 3 === 0);
  return takers.map((name) => TRANSITS[sub(name)] ?? sub(name));
}

export const isForwarded = (target, home) =>
  ["toUnique", "toTopic"].includes(target) || (target === "topic" && home === "plain");

function placesOf(entity) {
  const isTransit = entity in TRANSITS;
  const isGraveyard = entity === "graveyard";
  const home = isTransit ? TRANSITS[entity] : isGraveyard ? "spills" : entity;
  const shared = { entity, home, isTransit, hasSessions: false };
  const main = {
    ...shared,
    path: entity,
    count: "active",
    isDead: isGraveyard,
    hasSessions: hasSessions(entity),
  };
  if (entity === "topic") return [main];
  const dead = { ...shared, path: deadLettersOf(entity), count: "deadLetter", isDead: true };
  if (!(entity in QUEUES)) return [main, dead];
  // Only `plain` is ever disabled, so only a transfer to it can fail.
  const path = `${entity}/$Transfer/$DeadLetterQueue`;
  return [main, dead, { ...dead, path, count: "transferDeadLetter", home: "plain", isTransit: true }];
}

/** Every address at which a message can lie. */
export const PLACES = PATHS.flatMap(placesOf);
export const placeAt = (path) => PLACES.find((place) => place.path === path);
export const RECEIVABLE = PLACES.filter(
  ({ path, isTransit }) => !isTransit && path !== deadLettersOf("spills"),
);
