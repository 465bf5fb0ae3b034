/** An entity's sessions and their state, without taking their locks. */

import { messagingErrors } from "../../errors/messaging.ts";
import { checkNamedSession } from "../../message/message-limits.ts";
import type { Context } from "../context.ts";
import type { Entity } from "../entity.ts";
import { sessionsOfEither, sessionsUnder } from "../session-index.ts";
import { getSessionState, prepareSessionState } from "../session-state.ts";
import { keys } from "../storage/keys.ts";

export interface InspectedSession {
  readonly id: string;
  /** Undefined unless a receiver holds it. */
  readonly lockedUntilMs: number | undefined;
}

export class SessionInspector {
  readonly #context: Context;
  readonly #entity: Entity;

  constructor(context: Context, entity: Entity) {
    if (!entity.main.sessions) throw messagingErrors.sessionsNotEnabled();
    this.#context = context;
    this.#entity = entity;
  }

  /** Those that have messages of any state, or a state of their own, in order of id. */
  async list(afterId: string | undefined, top: number): Promise<InspectedSession[]> {
    const { journal } = this.#context;
    const { table, sessions } = this.#entity.main;
    const found: InspectedSession[] = [];
    await journal.committed();
    await journal.read(async (view) => {
      const walk = (keyOf: typeof keys.sessionState) =>
        sessionsUnder(view, (id) => keyOf(table.id, id), afterId);
      const withMessages = sessionsOfEither(walk(keys.activeInSession), walk(keys.waitingInSession));
      for await (const { id } of sessionsOfEither(withMessages, walk(keys.sessionState))) {
        if (found.push({ id, lockedUntilMs: sessions?.find(id)?.untilMs }) === top) break;
      }
    });
    return found;
  }

  stateOf(sessionId: string): Promise<Buffer | null> {
    checkNamedSession(this.#context.quotas, sessionId);
    return getSessionState(this.#context, this.#entity, sessionId);
  }

  /** Refused while a receiver holds the session, since it relies on being the only writer. */
  async setState(sessionId: string, state: Buffer | null): Promise<void> {
    const { journal, quotas } = this.#context;
    checkNamedSession(quotas, sessionId);
    await journal.read(async (view) => {
      const write = await prepareSessionState(this.#context, view, this.#entity, sessionId, state);
      this.#entity.checkOpen();
      if (this.#entity.main.sessions?.find(sessionId)) throw messagingErrors.sessionHeld(sessionId);
      write();
    });
    await journal.committed();
  }
}
