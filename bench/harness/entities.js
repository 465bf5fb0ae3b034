/** Entities as the emulator's Config.json writes them. */

/** Every Busway has this queue, for the send that shows it to be ready. */
export const PROBE_QUEUE = "probe";

const ROOMY = { MaxSizeInMegabytes: 81_920 };

export function queue(name, properties = {}) {
  return { Name: name, Properties: { ...ROOMY, ...properties } };
}

export function topic(name, subscriptions) {
  return { Name: name, Properties: ROOMY, Subscriptions: subscriptions };
}

/** `make` is given each number from 0. */
export function several(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function configFile({ queues = [], topics = [] }) {
  const namespace = { Name: "bench", Queues: [queue(PROBE_QUEUE), ...queues], Topics: topics };
  return { UserConfig: { Namespaces: [namespace] } };
}
