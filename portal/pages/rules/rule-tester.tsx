import { AlertIcon, BeakerIcon, CheckIcon, DashIcon } from "@primer/octicons-react";
import { Link } from "wouter";
import type { SubscriptionTrial, Trial } from "../../../src/broker/inspection/try-message.ts";
import type { Reading } from "../../../src/rules/explain.ts";
import { api, path } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { formatNumber, plural } from "../../format.ts";
import { Button } from "../../ui/button.tsx";
import { Form, useForm } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { Badge, Empty } from "../../ui/states.tsx";
import { type Entity, entityHref } from "../entities/entity.ts";
import { draftOf, messageOf } from "../messages/draft.ts";
import { PropertyFields } from "../messages/message-fields.tsx";
import { FilterText } from "./filter-text.tsx";

const VERDICTS = {
  match: { icon: CheckIcon, tone: "success", words: "matches" },
  noMatch: { icon: DashIcon, tone: "neutral", words: "does not match" },
  failure: { icon: AlertIcon, tone: "danger", words: "fails" },
};

export function RuleTester({ entity }: { entity: Entity }) {
  const href = entityHref(useNamespace().base, entity);
  const form = useForm(draftOf(), (draft) => api.post<Trial>(`${href}/test`, messageOf(draft)));
  const trial = form.result;
  const test = (
    <Button type="submit" variant="primary" isBusy={form.isPending}>
      Test
    </Button>
  );
  return (
    <div className="halves top">
      <Card
        title="Sample message"
        description="Nothing is sent. Rules read a message's properties, never its body."
      >
        <Form form={form} footer={test}>
          <PropertyFields form={form} />
        </Form>
      </Card>
      <Card
        title={
          trial && (
            <span role="status">
              Reaches {formatNumber(trial.reachedCount)} of {plural(trial.subscriptionCount, "subscription")}
            </span>
          )
        }
      >
        {!trial && (
          <Empty icon={BeakerIcon} title="Where would it go?">
            Test a message to see which subscriptions it would reach, and why.
          </Empty>
        )}
        {trial?.subscriptions.map((subscription) => (
          <Outcome key={subscription.name} subscription={subscription} topicHref={href} />
        ))}
        {trial && trial.subscriptionCount > trial.subscriptions.length && (
          <p className="muted">The first {trial.subscriptions.length} are shown.</p>
        )}
      </Card>
    </div>
  );
}

function Outcome({ subscription, topicHref }: { subscription: SubscriptionTrial; topicHref: string }) {
  const { name, copies, deadLetters, lacksSession, rules, ruleCount } = subscription;
  return (
    <section className="outcome" aria-label={name}>
      <div className="row">
        <h3>
          <Link href={topicHref + path`/subscriptions/${name}/rules`}>{name}</Link>
        </h3>
        {copies > 0 && <Badge tone="success">{copies === 1 ? "Gets it" : `Gets ${copies} copies`}</Badge>}
        {deadLetters > 0 && <Badge tone="danger">Dead-letters it</Badge>}
        {copies + deadLetters === 0 && <Badge>Does not get it</Badge>}
      </div>
      {lacksSession && <p className="muted">It requires sessions, and the message has no session ID.</p>}
      {ruleCount === 0 && <p className="muted">It has no rules.</p>}
      {rules.map(({ rule, verdict, failure, readings, edits }) => {
        const { icon: Icon, tone, words } = VERDICTS[verdict];
        return (
          <div key={rule.name} className={`verdict ${tone}`}>
            <Icon />
            <div>
              <p>
                <strong>{rule.name}</strong> {words}: <FilterText filter={rule.filter} />
              </p>
              {readings.length > 0 && <p className="muted">{readings.map(describeReading).join("; ")}</p>}
              {edits.length > 0 && <p className="muted">Its action {edits.map(describeEdit).join(", ")}</p>}
              {failure && <p className="field-error">{failure}</p>}
            </div>
          </div>
        );
      })}
      {ruleCount > rules.length && (
        <p className="muted">{plural(ruleCount - rules.length, "more rule")} counted, but not shown.</p>
      )}
    </section>
  );
}

function describeReading({ property, value, isEqual }: Reading): string {
  if (value === null) return `${property} is missing`;
  return `${property} is ${value}${isEqual === false ? ", which differs" : ""}`;
}

function describeEdit({ property, value }: Reading): string {
  return value === null ? `removes ${property}` : `sets ${property} to ${value}`;
}
