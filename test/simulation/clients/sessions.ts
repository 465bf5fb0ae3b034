/** What the holder of a session does, beside receiving. */

const pickHolder = ({ random, links }) => random.pick(links.filter(({ session }) => session));

export const stateOf = (model, path, sessionId) =>
  model.register(`The state of session ${sessionId} in ${path}`);

/** Tells the model of a state that no other write has, and returns it. */
export function newState({ model, random }, { place, session }, operation) {
  const text = `${operation.startedAt}${"-".repeat(random.below(40))}`;
  stateOf(model, place.path, session.id).write(operation, text);
  return Buffer.from(text);
}

function asHolder(world, what, action) {
  const link = pickHolder(world);
  if (!link) return;
  return world.attempt(`${what} in ${link.place.path}`, [], (operation) => {
    operation.lease = link.lease;
    return action(link, operation);
  });
}

export function setState({ world }) {
  return asHolder(world, "set a state", async (link, operation) => {
    const isCleared = world.random.below(5) === 0;
    if (isCleared) stateOf(world.model, link.place.path, link.session.id).write(operation, null);
    await link.endpoint.setSessionState(link.claim, isCleared ? null : newState(world, link, operation));
    world.tally.add("session state written");
  });
}

export function getState({ world }) {
  return asHolder(world, "get a state", async ({ endpoint, claim, place }, { startedAt }) => {
    const state = await endpoint.getSessionState(claim);
    stateOf(world.model, place.path, claim.sessionId).read(state?.toString() ?? null, startedAt);
    world.tally.add("session state read");
  });
}

export function renewSession({ world }) {
  return asHolder(world, "renew a session", ({ endpoint, claim, lease }) => {
    world.model.locks.renewed(lease, endpoint.renewSession(claim));
    world.tally.add("session renewed");
  });
}
