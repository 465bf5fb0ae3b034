import { settingErrors } from "../../errors/autoscale.ts";
import { resourceErrors } from "../../errors/resources.ts";
import { readBoolean, readChoice, Shape } from "../../resources/fields.ts";
import { isMailAddress } from "../notifications/mail-address.ts";
import type { EmailNotification, Notification, Webhook } from "./setting.ts";
import { nested, optional, readBoundedList, readShortText, readTextMap } from "./values.ts";

const WEBHOOKS_MAX = 10;
const ADDRESSES_MAX = 100;
const PROPERTIES_MAX = 50;

const NOTIFICATION = new Shape("a notification", ["operation", "email", "webhooks"]);
const EMAIL = new Shape("an email notification", [
  "sendToSubscriptionAdministrator",
  "sendToSubscriptionCoAdministrators",
  "customEmails",
]);
const WEBHOOK = new Shape("a webhook", ["serviceUri", "properties"]);

export function readNotification(input: unknown): Notification {
  const fields = NOTIFICATION.read(input);
  return {
    operation: readChoice("operation", fields.operation ?? "Scale", ["Scale"]),
    ...optional("email", fields.email, nested(readEmail)),
    webhooks: readBoundedList("webhooks", fields.webhooks, [0, WEBHOOKS_MAX], readWebhook),
  };
}

function readEmail(input: unknown): EmailNotification {
  const fields = EMAIL.read(input);
  const flag = (key: keyof typeof fields) => readBoolean(key, fields[key] ?? false);
  const addresses = readBoundedList("customEmails", fields.customEmails, [0, ADDRESSES_MAX], readAddress);
  return {
    sendToSubscriptionAdministrator: flag("sendToSubscriptionAdministrator"),
    sendToSubscriptionCoAdministrators: flag("sendToSubscriptionCoAdministrators"),
    // A template's unset parameter leaves an empty entry.
    customEmails: addresses.filter((address) => address !== ""),
  };
}

function readAddress(value: unknown): string {
  const address = readShortText("customEmails", value).trim();
  if (address === "" || isMailAddress(address)) return address;
  throw resourceErrors.invalidValue("customEmails", value, "one address an entry, such as ops@example.com");
}

function readWebhook(input: unknown): Webhook {
  const fields = WEBHOOK.read(input);
  const serviceUri = readShortText("serviceUri", WEBHOOK.required(fields, "serviceUri")).trim();
  if (!/^https?:\/\//i.test(serviceUri) || !URL.canParse(serviceUri)) throw settingErrors.badWebhook();
  return { serviceUri, properties: readTextMap("properties", fields.properties, PROPERTIES_MAX) };
}
