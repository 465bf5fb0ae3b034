/** Makes single attempts to deliver, each within a time limit. */

import type { AutoscaleContext } from "../contract.ts";
import type { Failure } from "./failure.ts";
import type { Notice } from "./notices.ts";

const SECONDS_MAX = { webhook: 10, mail: 60 };

export class Courier {
  readonly #context: Pick<AutoscaleContext, "realClock" | "mail">;
  readonly #attempts = new Set<AbortController>();

  constructor(context: Pick<AutoscaleContext, "realClock" | "mail">) {
    this.#context = context;
  }

  /** Undefined if the notice arrived. */
  async deliver(notice: Notice): Promise<Failure | undefined> {
    const { realClock } = this.#context;
    const seconds = SECONDS_MAX[notice.kind];
    const attempt = new AbortController();
    const cutShort = new Promise<Failure>((resolve) => {
      const failure = { cause: `it did not answer within ${seconds} seconds`, retry: notice };
      attempt.signal.addEventListener("abort", () => resolve(failure));
    });
    const timer = realClock.at(realClock.now() + seconds * 1000, () => attempt.abort());
    this.#attempts.add(attempt);
    try {
      return await Promise.race([cutShort, this.#send(notice, attempt.signal)]);
    } finally {
      timer.cancel();
      this.#attempts.delete(attempt);
    }
  }

  abortAll(): void {
    for (const attempt of this.#attempts) attempt.abort();
  }

  async #send(notice: Notice, signal: AbortSignal): Promise<Failure | undefined> {
    if (notice.kind === "webhook") return (await import("./send-webhook.ts")).sendWebhook(notice, signal);
    const { mail } = this.#context;
    if (!mail) return { cause: "the server has no --smtp-url" };
    return (await import("./send-mail.ts")).sendMail(notice, mail, signal);
  }
}
