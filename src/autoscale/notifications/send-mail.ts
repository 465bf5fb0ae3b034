import { Socket } from "node:net";
import { createTransport } from "nodemailer";
import { isLoopback } from "../../auth/loopback.ts";
import { codeOf, type Failure } from "./failure.ts";
import type { MailSettings } from "./mail-settings.ts";
import type { MailNotice } from "./notices.ts";

interface SmtpError {
  readonly responseCode?: number;
  readonly recipient?: string;
  readonly rejectedErrors?: readonly SmtpError[];
}

export async function sendMail(
  notice: MailNotice,
  { server, from }: MailSettings,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  // A local relay's certificate is usually one that nobody trusts. Elsewhere no password travels without TLS.
  const isLocal = isLoopback(server.host);
  const tlsPolicy = { ignoreTLS: isLocal, requireTLS: !isLocal && server.auth !== undefined };
  // Nodemailer cannot be interrupted, except through a socket that it is given.
  const socket = new Socket({ signal }).on("error", () => {});
  // Connecting revives a socket that was destroyed while the name was being looked up.
  socket.once("connect", () => signal.aborted && socket.destroy());
  const transport = createTransport({ ...server, ...tlsPolicy, socket });
  try {
    const { to, subject, text } = notice;
    const sent: SmtpError = await transport.sendMail({ from, to: [...to], subject, text });
    return refusalOf(notice, sent.rejectedErrors);
  } catch (error) {
    const { responseCode, rejectedErrors } = error as SmtpError;
    if (rejectedErrors) return refusalOf(notice, rejectedErrors);
    const cause = responseCode ? `answered ${responseCode}` : `could not be reached (${codeOf(error)})`;
    return { cause: `the mail server ${cause}`, retry: isTemporary(error as SmtpError) ? notice : undefined };
  } finally {
    socket.destroy();
  }
}

/** Only those who were put off are tried again, so that the others get no second copy. */
function refusalOf(notice: MailNotice, refusals: readonly SmtpError[] = []): Failure | undefined {
  if (refusals.length === 0) return undefined;
  const answers = refusals.map(({ recipient, responseCode }) => `${responseCode} for ${recipient}`);
  const to = refusals.filter(isTemporary).flatMap(({ recipient }) => recipient ?? []);
  return {
    cause: `the mail server answered ${answers.join(", ")}`,
    retry: to.length > 0 ? { ...notice, to } : undefined,
  };
}

function isTemporary({ responseCode = 0 }: SmtpError): boolean {
  return responseCode < 500;
}
