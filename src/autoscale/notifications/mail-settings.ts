/** The operator's mail server and lists. */

import { autoscaleErrors } from "../../errors/autoscale.ts";
import { isMailAddress } from "./mail-address.ts";

export interface MailOptions {
  /** The server for autoscale's mail: `smtp://host:587` or `smtps://user:password@host`. */
  readonly smtpUrl?: string;
  /** The sender of that mail: `busway@localhost` if left out. */
  readonly mailFrom?: string;
  /** Who is meant by a setting's `sendToSubscriptionAdministrator`. */
  readonly adminEmails?: readonly string[];
  /** Who is meant by a setting's `sendToSubscriptionCoAdministrators`. */
  readonly coAdminEmails?: readonly string[];
}

export interface MailServer {
  readonly host: string;
  readonly port: number;
  /** TLS from the first byte. */
  readonly secure: boolean;
  readonly auth?: { readonly user: string; readonly pass: string };
}

export interface MailSettings {
  readonly server: MailServer;
  readonly from: string;
  readonly administrators: readonly string[];
  readonly coAdministrators: readonly string[];
}

export function readMailSettings(options: MailOptions): MailSettings | undefined {
  const { smtpUrl, mailFrom = [], adminEmails = [], coAdminEmails = [] } = options;
  const addresses = (flag: string, given: string | readonly string[]) =>
    [given]
      .flat()
      .flatMap((list) => list.split(/[,;]/).map((address) => address.trim()))
      .filter((address) => {
        if (address === "") return false;
        if (!isMailAddress(address)) throw autoscaleErrors.badMailAddress(flag, address);
        if (!smtpUrl) throw autoscaleErrors.mailWithoutServer(flag);
        return true;
      });
  const [from = "busway@localhost"] = addresses("--mail-from", mailFrom);
  const administrators = addresses("--admin-email", adminEmails);
  const coAdministrators = addresses("--co-admin-email", coAdminEmails);
  return smtpUrl ? { server: readServer(smtpUrl), from, administrators, coAdministrators } : undefined;
}

function readServer(text: string): MailServer {
  try {
    const url = new URL(text);
    const { protocol, hostname, port, username, password } = url;
    const secure = protocol === "smtps:";
    const hasMore = url.pathname.length > 1 || url.search !== "" || url.hash !== "";
    if ((secure || protocol === "smtp:") && hostname !== "" && !hasMore) {
      const auth = username
        ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) }
        : undefined;
      return {
        host: hostname.replace(/^\[|\]$/g, ""),
        port: Number(port || (secure ? 465 : 587)),
        secure,
        auth,
      };
    }
  } catch {
    // Refused below. The parser's own error would carry the password.
  }
  throw autoscaleErrors.badSmtpUrl();
}
