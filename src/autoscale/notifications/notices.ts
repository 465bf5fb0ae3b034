/** What is sent when the units change: Azure's webhook payload, and a mail. */

import { DEFAULT_LOCATION, DEFAULT_SUBSCRIPTION_ID } from "../../resources/placement.ts";
import type { AutoscaleContext, Run, SavedSetting } from "../contract.ts";
import { countUnits } from "../setting/phrases.ts";
import type { Setting, TextMap } from "../setting/setting.ts";
import type { MailSettings } from "./mail-settings.ts";

export interface WebhookNotice {
  readonly kind: "webhook";
  readonly url: string;
  readonly body: string;
}

export interface MailNotice {
  readonly kind: "mail";
  readonly to: readonly string[];
  readonly subject: string;
  readonly text: string;
}

export type Notice = WebhookNotice | MailNotice;

interface News extends Pick<Run, "time" | "from" | "to" | "sentence"> {
  readonly headline: string;
}

export function noticesOf(saved: SavedSetting, run: Run, context: AutoscaleContext): Notice[] {
  const { from, to } = run;
  const headline = `'${context.namespace().name}' scaled ${to > from ? "out" : "in"} from ${from} to ${countUnits(to)}`;
  return compose(saved, { ...run, headline }, context);
}

export function testNoticesOf(saved: SavedSetting, context: AutoscaleContext): Notice[] {
  const { name, units = 0 } = context.namespace();
  const news = {
    time: new Date(context.metrics.clock.now()).toISOString(),
    from: units,
    to: units,
    headline: `Test of the notifications for '${name}'`,
    sentence: `Nothing was scaled: it has ${countUnits(units)}.`,
  };
  return compose(saved, news, context);
}

/** Safe to log and to show: any part of a webhook's URL after the host may be its secret. */
export function destinationOf(notice: Notice): string {
  return notice.kind === "webhook" ? new URL(notice.url).origin : notice.to.join(", ");
}

function compose(saved: SavedSetting, news: News, context: AutoscaleContext): Notice[] {
  const { name } = context.namespace();
  const link = context.linkTo(name);
  const webhooks = saved.setting.notifications.flatMap((notification) => notification.webhooks);
  const notices = webhooks.map(({ serviceUri, properties }): Notice => {
    const payload = payloadOf(saved, news, { name, link }, properties);
    return { kind: "webhook", url: serviceUri, body: JSON.stringify(payload) };
  });

  const to = recipientsOf(saved.setting, context.mail);
  const text = `${news.sentence}\n\nNamespace: ${name}\nSetting: ${saved.name}\nTime: ${news.time}\n${link}\n`;
  return to.length === 0
    ? notices
    : [...notices, { kind: "mail", to, subject: `Busway: ${news.headline}`, text }];
}

function payloadOf(
  saved: SavedSetting,
  news: News,
  target: { name: string; link: string },
  properties: TextMap,
) {
  const { targetResourceUri = "", targetResourceLocation } = saved.setting;
  const [, subscriptionId = DEFAULT_SUBSCRIPTION_ID, resourceGroupName = saved.resourceGroup] =
    /^\/subscriptions\/([^/]+)\/resourceGroups\/([^/]+)/i.exec(targetResourceUri) ?? [];
  const group = `/subscriptions/${subscriptionId}/resourceGroups/${saved.resourceGroup}`;
  return {
    version: "1.0",
    status: "Activated",
    operation: news.to < news.from ? "Scale In" : "Scale Out",
    context: {
      timestamp: news.time.replace("Z", "0000Z"),
      id: `${group}/providers/microsoft.insights/autoscalesettings/${saved.name}`,
      name: saved.name,
      details: `${news.headline}. ${news.sentence}`,
      subscriptionId,
      resourceGroupName,
      resourceName: target.name,
      resourceType: "microsoft.servicebus/namespaces",
      resourceId: targetResourceUri,
      portalLink: target.link,
      resourceRegion: targetResourceLocation ?? saved.location ?? DEFAULT_LOCATION,
      oldCapacity: String(news.from),
      newCapacity: String(news.to),
    },
    properties,
  };
}

function recipientsOf({ notifications }: Setting, mail: MailSettings | undefined): string[] {
  const addresses = notifications
    .flatMap(({ email }) => email ?? [])
    .flatMap((email) => [
      ...(email.sendToSubscriptionAdministrator ? (mail?.administrators ?? []) : []),
      ...(email.sendToSubscriptionCoAdministrators ? (mail?.coAdministrators ?? []) : []),
      ...email.customEmails,
    ]);
  return [...new Map(addresses.map((address) => [address.toLowerCase(), address])).values()];
}
