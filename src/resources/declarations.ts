/** Turns a tree of queues, topics, subscriptions and rules into the flat list that a broker applies. */

import { type InputPath, ResourceError } from "../errors/resources.ts";
import type { EntityDeclaration, Tier } from "./descriptions.ts";
import { type DescribeOptions, describeEntity } from "./entity.ts";
import { checkEntityChange } from "./entity-change.ts";
import { readAt, readList, Shape } from "./fields.ts";
import type { EntitiesInput } from "./inputs.ts";
import { UniqueNames } from "./names.ts";
import { entityPath, pathKey } from "./paths.ts";
import { propertyNames } from "./properties.ts";
import { quotasOfTier } from "./quotas/quotas.ts";
import { describeRule } from "./rule.ts";

const ENTITIES = new Shape("a namespace", ["queues", "topics"]);
const TOPIC = new Shape("a topic", ["name", "subscriptions", ...propertyNames("topic")]);
const SUBSCRIPTION = new Shape("a subscription", ["name", "rules", ...propertyNames("subscription")]);

interface Placed {
  readonly declaration: EntityDeclaration;
  readonly path: InputPath;
}

function declareSubscription(
  input: unknown,
  topicName: string,
  tier: Tier,
  options: DescribeOptions,
): EntityDeclaration {
  const { rules, ...settings } = SUBSCRIPTION.read(input);
  const description = describeEntity("subscription", { ...settings, topicName }, tier, options);
  if (rules === undefined) return { description };

  const quotas = options.quotas ?? quotasOfTier(tier, options.namespaceName);
  const names = new UniqueNames("another rule of this subscription");
  return {
    description,
    rules: readList("rules", rules, (rule) => names.claim(describeRule(rule, quotas))),
  };
}

function placeEntities(input: unknown, tier: Tier, options: DescribeOptions): Placed[] {
  const { queues, topics } = ENTITIES.read(input);
  const names = new UniqueNames("another queue or topic");
  const placed: Placed[] = [];

  readList("queues", queues, (queue, index) => {
    const description = names.claim(describeEntity("queue", queue, tier, options));
    placed.push({ declaration: { description }, path: ["queues", index] });
  });

  readList("topics", topics, (topic, topicIndex) => {
    const { subscriptions, ...settings } = TOPIC.read(topic);
    const description = names.claim(describeEntity("topic", settings, tier, options));
    placed.push({ declaration: { description }, path: ["topics", topicIndex] });

    const subscriptionNames = new UniqueNames("another subscription of this topic");
    readList("subscriptions", subscriptions, (subscription, index) => {
      const declaration = declareSubscription(subscription, description.name, tier, options);
      subscriptionNames.claim(declaration.description);
      placed.push({ declaration, path: ["topics", topicIndex, "subscriptions", index] });
    });
  });
  return placed;
}

/** As `declareEntities`, for input of any shape. A refusal's place is in its `path` alone. */
export function readEntities(input: unknown, tier: Tier, options: DescribeOptions = {}): EntityDeclaration[] {
  const placed = placeEntities(input, tier, options);
  const declarations = placed.map(({ declaration }) => declaration);

  const byPath = new Map(
    declarations.map(({ description }) => [pathKey(entityPath(description)), description]),
  );
  const context = { previous: undefined, find: (path: string) => byPath.get(pathKey(path)) };
  for (const { declaration, path } of placed) {
    readAt(path, () => checkEntityChange(declaration.description, context));
  }
  return declarations;
}

/**
 * Validates a set of entities, in any order, that holds its own forwarding targets. A topic comes before its
 * subscriptions in the result. A refusal begins with its place, as in `queues[2].lockDuration: `.
 */
export function declareEntities(
  input: EntitiesInput,
  tier: Tier,
  options?: DescribeOptions,
): EntityDeclaration[] {
  try {
    return readEntities(input, tier, options);
  } catch (error) {
    throw error instanceof ResourceError ? error.withPathInMessage() : error;
  }
}
