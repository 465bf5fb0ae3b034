import { Socket } from "node:net";
import { createTransport } from "nodemailer";
import { isLoopback } from "../../auth/loopback.ts";
import { codeOf, type Failure } from "./failure.ts";
import type { MailSettings } from "./mail-settings.ts";
import type { MailNotice } from "./notices.ts";

interface SmtpError {
  readonly code?: string;
  readonly message?: string;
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
    const fault = error as SmtpError;
    if (fault.rejectedErrors) return refusalOf(notice, fault.rejectedErrors);
    const isWorthRetry = isTemporary(fault) || fault.code === "ETLS";
    return { cause: `the mail server ${causeOf(fault)}`, retry: isWorthRetry ? notice : undefined };
  } finally {
    socket.destroy();
  }
}

function causeOf(error: SmtpError): string {
  if (error.code === "ETLS") return "would not start TLS";
  if (error.responseCode) return `answered ${error.responseCode}`;
  // Nodemailer replaces the socket's own code. The text is still Node's, and names a refusal or a certificate's fault.
  return `could not be reached (${error.code === "ESOCKET" ? error.message?.split("\n")[0] : codeOf(error)})`;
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
