import { type Icon, MoonIcon, SignOutIcon, StackIcon, SunIcon, ThreeBarsIcon } from "@primer/octicons-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, useLocation, useRoute } from "wouter";
import type { NamespaceView } from "../../src/api/host/namespace-view.ts";
import { namespacePath } from "../api/namespace.ts";
import { useGet } from "../api/queries.ts";
import { session, signOut } from "../api/session.ts";
import { IconButton } from "../ui/button.tsx";
import { CrashGuard } from "./crash-guard.tsx";
import { Logo } from "./logo.tsx";
import { HOST_SECTIONS, sectionsOf } from "./sections.ts";
import { theme, toggleTheme } from "./theme.ts";

export function Frame({ children }: { children: ReactNode }) {
  const [location] = useLocation();
  // On a phone the menu folds away, and does so again once it has led somewhere.
  const [menuOpenAt, setMenuOpenAt] = useState<string>();
  if (menuOpenAt !== undefined && menuOpenAt !== location) setMenuOpenAt(undefined);
  const isMenuOpen = menuOpenAt === location;
  const main = useRef<HTMLElement>(null);
  const shownAt = useRef(location);
  useEffect(() => {
    if (shownAt.current === location) return;
    shownAt.current = location;
    scrollTo(0, 0);
    // The link that led here may have left with its page, and the keyboard must not start from nowhere.
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [location]);
  const isDark = theme.useValue() === "dark";
  const hasToken = session.useValue().token !== "";
  return (
    <div className="frame">
      <header className="side">
        <a className="skip" href="#content">
          Skip to the content
        </a>
        <div className="side-top">
          <Link href="/">
            <Logo />
          </Link>
          <IconButton
            icon={isDark ? SunIcon : MoonIcon}
            label={isDark ? "Light theme" : "Dark theme"}
            onClick={toggleTheme}
          />
          {hasToken && <IconButton icon={SignOutIcon} label="Sign out" onClick={signOut} />}
          <IconButton
            className="menu-toggle"
            icon={ThreeBarsIcon}
            label="Menu"
            aria-expanded={isMenuOpen}
            onClick={() => setMenuOpenAt(isMenuOpen ? undefined : location)}
          />
        </div>
        <Navigation isOpen={isMenuOpen} />
      </header>
      <main ref={main} id="content" tabIndex={-1}>
        <CrashGuard location={location}>{children}</CrashGuard>
      </main>
    </div>
  );
}

function Navigation({ isOpen }: { isOpen: boolean }) {
  const name = useRoute("/namespaces/:namespace/*?")[1]?.namespace;
  const kind = useGet<NamespaceView>(namespacePath(name ?? ""), { enabled: name !== undefined }).data?.kind;
  return (
    <nav aria-label="Main" data-open={isOpen}>
      <NavigationLink href="/" label="Namespaces" icon={StackIcon} isExact />
      {HOST_SECTIONS.map(({ path, label, icon }) => (
        <NavigationLink key={path} href={path} label={label} icon={icon} />
      ))}
      {name && <p className="side-heading">{name}</p>}
      {name &&
        sectionsOf(kind).map(({ path, label, icon }) => (
          <NavigationLink
            key={path}
            href={namespacePath(name) + path}
            label={label}
            icon={icon}
            isExact={path === ""}
          />
        ))}
    </nav>
  );
}

function NavigationLink({
  href,
  label,
  icon: Icon,
  isExact,
}: {
  href: string;
  label: string;
  icon: Icon;
  isExact?: boolean;
}) {
  const [isCurrent] = useRoute(isExact ? href : `${href}/*?`);
  return (
    <Link href={href} aria-current={isCurrent ? "page" : undefined}>
      <Icon />
      {label}
    </Link>
  );
}
