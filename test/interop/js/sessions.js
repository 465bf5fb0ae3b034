import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { bodies } from "./run.js";

const inSession = (sessionId, body) => ({ sessionId, body });

export const sessionScenarios = {
  async "session-named"(run) {
    await run.send(inSession("a", "a1"), inSession("b", "b1"), inSession("a", "a2"));
    const session = await run.client.acceptSession(run.entity, "a");
    assert.deepEqual(bodies(await run.consume(session, 2)), ["a1", "a2"]);
    await assert.rejects(run.client.acceptSession(run.entity, "a"), { code: "SessionCannotBeLocked" });
  },

  async "session-next"(run) {
    await run.send(inSession("a", "a"), inSession("b", "b"));
    const sessions = [
      await run.client.acceptNextSession(run.entity),
      await run.client.acceptNextSession(run.entity),
    ];
    assert.deepEqual(sessions.map(({ sessionId }) => sessionId).sort(), ["a", "b"]);
    for (const session of sessions)
      assert.deepEqual(bodies(await run.consume(session, 1)), [session.sessionId]);
  },

  async "session-state"(run) {
    const first = await run.client.acceptSession(run.entity, "a");
    assert.equal(await first.getSessionState(), null);
    await first.setSessionState({ step: 2 });
    await first.close();
    const second = await run.client.acceptSession(run.entity, "a");
    assert.deepEqual(await second.getSessionState(), { step: 2 });
  },

  async "session-renew"(run) {
    const session = await run.client.acceptSession(run.entity, "a");
    const before = session.sessionLockedUntilUtc;
    assert.ok(before > new Date());
    await sleep(20);
    assert.ok((await session.renewSessionLock()) > before);
  },
};
