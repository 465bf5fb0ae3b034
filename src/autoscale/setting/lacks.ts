/** What a setting counts on and the server does not have. */

import { shown } from "../../errors/resources.ts";
import type { MailSettings } from "../notifications/mail-settings.ts";
import { parseBusUri } from "./resource-uri.ts";
import type { Setting } from "./setting.ts";

interface Server {
  hasNamespace(name: string): boolean;
  readonly mail: MailSettings | undefined;
}

/** Returns warnings. */
export function lacksOf({ profiles, notifications }: Setting, { hasNamespace, mail }: Server): string[] {
  const lacks = new Set<string>();
  for (const { metricTrigger } of profiles.flatMap(({ rules }) => rules)) {
    const name = parseBusUri(metricTrigger.metricResourceUri)?.namespaceName;
    if (name === undefined || hasNamespace(name)) continue;
    lacks.add(
      `A rule reads the namespace ${shown(name)}, which is not here. It has no data, which blocks scale-in.`,
    );
  }
  for (const email of notifications.flatMap(({ email }) => email ?? [])) {
    if (email.sendToSubscriptionAdministrator && !mail?.administrators.length) {
      lacks.add("The setting mails the administrators, but the server has no --admin-email.");
    }
    if (email.sendToSubscriptionCoAdministrators && !mail?.coAdministrators.length) {
      lacks.add("The setting mails the co-administrators, but the server has no --co-admin-email.");
    }
    if (email.customEmails.length > 0 && !mail)
      lacks.add("The setting sends mail, but the server has no --smtp-url.");
  }
  return [...lacks];
}
