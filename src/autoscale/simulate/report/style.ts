import { html } from "./markup.ts";

export const STYLE = html`<style>
:root { color-scheme: light dark; --ink: #1f2328; --muted: #59636e; --paper: #fff; --line: #d1d9e0;
  --needed: #a5c8f0; --held: #0a3069; --overload: #cf222e; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #f0f6fc; --muted: #9198a1; --paper: #0d1117; --line: #3d444d;
    --needed: #1f4f8f; --held: #e6edf3; --overload: #ff7b72; }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 1120px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h2 { margin: 2.5rem 0 0.25rem; }
h3 { margin-bottom: 0; font-size: 1rem; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: 0.35rem 0.6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
.number, .time { white-space: nowrap; }
.number { text-align: right; }
.bars { width: 16%; }
.bar { display: block; height: 0.8em; margin-top: 0.35em; background: var(--held); }
.bar.overload { background: var(--overload); }
.notes, .legend { color: var(--muted); }
.key { display: inline-block; width: 1.4em; height: 0.7em; margin: 0 0.4em 0 1em; background: var(--line); }
.key:first-child { margin-left: 0; }
.key.needed { background: var(--needed); }
.key.held { background: var(--held); height: 2px; vertical-align: middle; }
.key.overload { background: var(--overload); }
summary { cursor: pointer; }
svg { width: 100%; font-size: 12px; }
svg text { fill: var(--muted); }
svg .grid { stroke: var(--line); }
svg .gap { fill: var(--line); }
svg .needed { fill: var(--needed); }
svg .held { fill: none; stroke: var(--held); stroke-width: 1.25; }
svg .overload { fill: var(--overload); }
</style>`;
