import { type AmqpValue, asText } from "../../amqp/values.ts";

const TEXT_LENGTH_MAX = 200;

/** A copy of at most a line, since a slice would keep all of a long text in memory. */
export function shortened(text: string | undefined): string | undefined {
  if (text === undefined || text.length <= TEXT_LENGTH_MAX) return text;
  return Buffer.from(text.slice(0, TEXT_LENGTH_MAX)).toString();
}

/** Azure's SDKs send a user agent, which begins with the application's id if it has one. Others name a product. */
export function libraryOf(properties: ReadonlyMap<string, AmqpValue>): string {
  const text = (name: string) => asText(properties.get(name))?.trim();
  const product = [text("product"), text("version")].filter(Boolean).join(" ");
  return shortened(text("user-agent") || product) || "unknown";
}
