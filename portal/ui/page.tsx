/** The parts that a page is laid out with. */

import { type ReactNode, useContext } from "react";
import { Link, useLocation } from "wouter";
import { NamespaceContext, namespacePath } from "../api/namespace.ts";

export interface Destination {
  readonly label: string;
  readonly href: string;
}

interface PageProps {
  readonly title: string;
  /** The pages between the namespace and this one. */
  readonly trail?: readonly Destination[];
  readonly badges?: ReactNode;
  readonly description?: ReactNode;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

export function Page({ title, trail = [], badges, description, actions, children }: PageProps) {
  const name = useContext(NamespaceContext)?.name;
  const [location] = useLocation();
  const above = name
    ? [
        { label: "Namespaces", href: "/" },
        { label: name, href: namespacePath(name) },
      ]
    : [];
  const crumbs = [...above, ...trail].filter(({ href }) => href !== location);
  return (
    <div className="page">
      <title>{[...new Set([title, name ?? title, "Busway"])].join(" · ")}</title>
      <div className="page-head">
        <div>
          {crumbs.length > 0 && (
            <nav className="crumbs" aria-label="Breadcrumbs">
              {crumbs.map(({ label, href }) => (
                <Link key={href} href={href}>
                  {label}
                </Link>
              ))}
            </nav>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badges}
          </div>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  readonly title?: ReactNode;
  readonly description?: ReactNode;
  readonly actions?: ReactNode;
  /** No padding around the content: for a table. */
  readonly isFlush?: boolean;
  readonly children?: ReactNode;
}

export function Card({ title, description, actions, isFlush, children }: CardProps) {
  return (
    <section className={isFlush ? "card flush" : "card"}>
      {(title || actions) && (
        <div className="card-head">
          <div>
            {title && <h2>{title}</h2>}
            {description && <p className="muted">{description}</p>}
          </div>
          {actions && <div className="row">{actions}</div>}
        </div>
      )}
      {children}
    </section>
  );
}

/** Tabs are links, so that each has an address. The current one has the longest that fits the location. */
export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: readonly (Destination & { count?: string })[];
}) {
  const [location] = useLocation();
  const [current] = tabs
    .filter(({ href }) => `${location}/`.toLowerCase().startsWith(`${decodeURI(href)}/`.toLowerCase()))
    .sort((a, b) => b.href.length - a.href.length);
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <Link key={tab.href} href={tab.href} aria-current={tab === current ? "page" : undefined}>
          {tab.label}
          {tab.count && <span className="badge neutral">{tab.count}</span>}
        </Link>
      ))}
    </nav>
  );
}

type Entries = Readonly<Record<string, ReactNode>>;

/** Named values. Those that are undefined are left out. */
export function Facts({ facts, className = "facts" }: { facts: Entries; className?: string }) {
  const entries = Object.entries(facts).filter(([, value]) => value !== undefined);
  return (
    <dl className={className}>
      {entries.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A row of headline numbers. */
export function Stats({ stats }: { stats: Entries }) {
  return <Facts facts={stats} className="stats" />;
}
