import { type MatchKey, matchKey } from "./correlation.ts";
import type { Field, Fields } from "./fields.ts";
import type { MessageReader } from "./message-reader.ts";

/** With more fields than this to try at a node, it is quicker to start from those that the message has. */
const FEW_FIELDS = 8;

/** The rules whose conditions are the steps from the root to here, and the further steps of other rules. */
export interface IndexNode<Rule> {
  readonly from:
    | { readonly parent: IndexNode<Rule>; readonly field: Field; readonly key: MatchKey }
    | undefined;
  rules: Set<Rule> | undefined;
  next: Map<Field, Map<MatchKey, IndexNode<Rule>>> | undefined;
}

/**
 * Correlation filters as a tree with one condition on each edge. A message follows only the edges that it
 * satisfies, so its cost does not depend on the rules that it does not match.
 */
export class CorrelationIndex<Rule> {
  private readonly root: IndexNode<Rule> = { from: undefined, rules: undefined, next: undefined };
  private readonly fields: Fields;

  constructor(fields: Fields) {
    this.fields = fields;
  }

  get isEmpty(): boolean {
    return this.root.next === undefined;
  }

  /** Returns the rule's place, which `remove` needs. */
  add(rule: Rule, steps: Iterable<{ readonly field: Field; readonly key: MatchKey }>): IndexNode<Rule> {
    let node = this.root;
    for (const { field, key } of steps) {
      node.next ??= new Map();
      const byKey = node.next.get(field) ?? new Map<MatchKey, IndexNode<Rule>>();
      const child = byKey.get(key) ?? {
        from: { parent: node, field, key },
        rules: undefined,
        next: undefined,
      };
      node.next.set(field, byKey.set(key, child));
      node = child;
    }
    node.rules ??= new Set();
    node.rules.add(rule);
    return node;
  }

  remove(rule: Rule, place: IndexNode<Rule>): void {
    place.rules?.delete(rule);
    if (place.rules?.size === 0) place.rules = undefined;
    let node = place;
    while (node.from !== undefined && node.rules === undefined && node.next === undefined) {
      const { parent, field, key } = node.from;
      const byKey = parent.next?.get(field);
      byKey?.delete(key);
      if (byKey?.size === 0) parent.next?.delete(field);
      if (parent.next?.size === 0) parent.next = undefined;
      node = parent;
    }
  }

  /** Appends the rules that the message matches, in no particular order. */
  collect(message: MessageReader, matching: Rule[]): void {
    const reached = [this.root];
    let present: readonly Field[] | undefined;
    for (let node = reached.pop(); node !== undefined; node = reached.pop()) {
      const { rules, next } = node;
      if (rules !== undefined) for (const rule of rules) matching.push(rule);
      if (next === undefined) continue;

      if (next.size > FEW_FIELDS) present ??= this.fields.presentAmong(message.userNames().keys());
      const candidates = present !== undefined && present.length < next.size ? present : next.keys();
      for (const field of candidates) {
        const child = next.get(field)?.get(matchKey(message.read(field)));
        if (child !== undefined) reached.push(child);
      }
    }
  }
}
