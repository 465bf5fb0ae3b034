import { type AmqpValue, asInteger } from "../../../amqp/values.ts";
import { messagingErrors } from "../../../errors/messaging.ts";
import type { EntityDescription } from "../../../resources/descriptions.ts";
import { readEntityForm } from "../../../resources/entity.ts";
import type { EntityKind } from "../../../resources/properties.ts";
import type { RuleDescription } from "../../../rules/description.ts";
import type { ServedNamespace } from "../../served-namespace.ts";
import type { LinkContext } from "../link-context.ts";

const CREATED_MAX = 1000;
/** Azure's least AutoDeleteOnIdle. */
const IDLE_SECONDS_MIN = 300;
const IS_CLIENT_PROVIDER = "com.microsoft:is-client-provider";
const IDLE_PROPERTIES = {
  queue: "com.microsoft:queue-auto-delete-on-idle-duration-in-seconds",
  topic: "com.microsoft:topic-auto-delete-on-idle-duration-in-seconds",
  subscription: "com.microsoft:subscriber-auto-delete-on-idle-duration-in-seconds",
} as const;
const OWN_PROPERTIES = [IS_CLIENT_PROVIDER, ...Object.values<string>(IDLE_PROPERTIES)];

export interface JmsContext extends LinkContext {
  readonly namespace: ServedNamespace;
  readonly connection: { readonly isLost: boolean };
  readonly jms: JmsClient;
}

/** What JMS adds to one connection: who the client is, and the entities that it has made. */
export class JmsClient {
  /** The container id of its open. */
  clientId = "";
  readonly #context: JmsContext;
  /** Kept only for Microsoft's library, which alone sends those that matter. */
  #properties: ReadonlyMap<string, AmqpValue> | undefined;
  /** The paths of the entities that it created, some of which may have gone since. */
  #created: Set<string> | undefined;

  constructor(context: JmsContext) {
    this.#context = context;
  }

  identify(clientId: string, properties: ReadonlyMap<string, AmqpValue>): void {
    this.clientId = clientId;
    if ([...properties.keys()].some((name) => OWN_PROPERTIES.includes(name))) this.#properties = properties;
  }

  /** As in Azure, Microsoft's library gets a missing queue or topic created, and Qpid JMS alone does not. */
  createIfMissing(kind: "queue" | "topic", name: string): Promise<unknown> | undefined {
    const { broker, claims } = this.#context;
    if (this.#properties?.get(IS_CLIENT_PROVIDER) !== true || broker.admin.find(name)) return undefined;
    if (/\/subscriptions\//i.test(name) || !claims.allows({ path: name, rights: ["Manage"] }))
      return undefined;
    return this.create(name, this.describe(kind, { name, ...this.idleSetting(kind) }));
  }

  describe(kind: EntityKind, input: object): EntityDescription {
    const { tier, name } = this.#context.namespace.description;
    return readEntityForm(kind, input, tier, { namespaceName: name });
  }

  idleSetting(kind: EntityKind): { autoDeleteOnIdle?: string } {
    const seconds = asInteger(this.#properties?.get(IDLE_PROPERTIES[kind])) ?? 0;
    return seconds > 0 ? { autoDeleteOnIdle: `PT${Math.max(seconds, IDLE_SECONDS_MIN)}S` } : {};
  }

  /** Throws unless `create` would be allowed. */
  checkCreation(path: string): void {
    const { broker, claims } = this.#context;
    claims.require({ path, rights: ["Manage"] });
    if (!this.#created || this.#created.size < CREATED_MAX) return;
    for (const earlier of this.#created) {
      if (!broker.admin.find(earlier)) this.#created.delete(earlier);
    }
    if (this.#created.size >= CREATED_MAX)
      throw messagingErrors.tooMany("entities of its own making", CREATED_MAX);
  }

  /** The entity exists at once, and is durable when the promise resolves. */
  create(path: string, description: EntityDescription, rules?: RuleDescription[]): Promise<unknown> {
    this.checkCreation(path);
    this.#created ??= new Set();
    this.#created.add(path);
    return this.#context.broker.admin.create({ description, ...(rules && { rules }) });
  }
}
