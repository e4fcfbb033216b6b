export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f4f0; --card: #fff; --inset: #fafaf8; --line: #e0ded6; --ink: #1d1f21; --soft: #62666b;
  --accent: #0b7a6b; --plain: #b4b9bf; --gap: #c2571a;
  --top: 56px;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #131517; --card: #1c1f22; --inset: #181a1d; --line: #31353a; --ink: #e6e7e8; --soft: #9ba1a8;
    --accent: #45c4b0; --plain: #5a6169; --gap: #f0925a;
  }
}
* { box-sizing: border-box; }
html { scroll-padding-top: calc(var(--top) + 16px); }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
h1, h2, h3, p { margin: 0; }
button, input { font: inherit; color: inherit; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
::highlight(label) { color: var(--accent); }
::highlight(user) { background: var(--accent); color: var(--card); }
::highlight(match) { background: #ffe58a; color: #000; }
::highlight(current) { background: #ff9a3c; color: #000; }

.top {
  position: sticky; top: 0; z-index: 1; height: var(--top); padding: 0 24px;
  display: flex; gap: 24px; align-items: center; background: var(--card); border-bottom: 1px solid var(--line);
}
.brand { width: 152px; flex: none; font-weight: 700; letter-spacing: -.01em; }
.brand span { color: var(--accent); }
form { flex: 1; min-width: 0; display: flex; gap: 6px; align-items: center; }
form input { flex: 0 1 460px; min-width: 0; padding: 0 12px; }
form input, form button, dialog header button {
  height: 34px; background: var(--inset); border: 1px solid var(--line); border-radius: 7px;
}
form button, dialog header button { min-width: 34px; flex: none; cursor: pointer; }
output { margin-left: 6px; color: var(--soft); font-size: 13px; white-space: nowrap; }

.frameset { display: grid; grid-template-columns: 152px minmax(0, 1fr); gap: 24px; padding: 0 24px; max-width: 2400px; }
nav {
  position: sticky; top: var(--top); align-self: start; max-height: calc(100vh - var(--top));
  overflow-y: auto; padding: 28px 0; font-size: 14px;
}
nav a { display: flex; gap: 8px; align-items: center; padding: 4px 8px; border-radius: 6px; color: var(--soft); text-decoration: none; }
nav a:hover, nav a[aria-current] { background: var(--line); color: var(--ink); }
nav b { margin-left: auto; padding: 0 6px; border-radius: 9px; background: #ffe58a; color: #000; font-size: 12px; }
nav b:empty { display: none; }
nav hr { margin: 10px 8px; border: 0; border-top: 1px solid var(--line); }
i { display: inline-block; width: 9px; height: 9px; border-radius: 2px; flex: none; background: var(--plain); }
.frame i, i.as-frames { background: var(--accent); }
.picture i { border-radius: 50%; }

main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; padding: 28px 0 40vh; }
h1 { font-size: 26px; line-height: 1.2; letter-spacing: -.02em; overflow-wrap: anywhere; }
hgroup p { margin-top: 4px; color: var(--soft); overflow-wrap: anywhere; }
hgroup h2 { margin-top: 20px; font-size: 19px; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; overflow: clip; }
.card header, dialog header {
  display: flex; flex-wrap: wrap; gap: 0 16px; align-items: baseline; justify-content: space-between;
  padding: 10px 16px; border-bottom: 1px solid var(--line);
}
.card h2, h3 { font-size: 15px; }
header > span, small, .legend, thead th { color: var(--soft); font-size: 13px; font-weight: 400; }
.card > p { padding: 12px 16px; }
.saving { color: var(--accent); }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 4px 16px; text-align: left; white-space: nowrap; }
small { display: block; line-height: 1.2; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.bar { width: 100%; }
svg { display: block; width: 100%; height: 26px; }
.as-text { fill: var(--plain); }
.as-frames { fill: var(--accent); }
.chart { margin-top: 12px; }
.chart th { font-weight: 600; padding-block: 6px; }
.chart .number { font-size: 19px; font-weight: 600; }
.chart tr:last-child .number { color: var(--accent); }
.legend { display: flex; flex-wrap: wrap; gap: 2px 20px; }
.legend i { margin-right: 6px; }
.scroll { max-height: 280px; overflow: auto; padding-bottom: 10px; }
.gaps { font-size: 14px; }
.gaps thead th { position: sticky; top: 0; background: var(--card); }
.gaps tbody th { font-weight: 400; }
.gaps svg { height: 10px; }
.track { fill: var(--line); }
.gap { fill: var(--gap); stroke: var(--gap); vector-effect: non-scaling-stroke; }

article { content-visibility: auto; contain-intrinsic-size: auto 600px; }
pre {
  margin: 0; padding: 14px 16px; overflow: auto; background: var(--inset); white-space: pre-wrap; overflow-wrap: anywhere;
  font: 12.5px/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; tab-size: 4;
}
.text pre { max-height: 60vh; }
.pair { display: grid; grid-template-columns: minmax(0, 11fr) minmax(0, 9fr); }
.pair pre { contain: size; min-height: 240px; border-left: 1px solid var(--line); }
.sheet { display: block; align-self: start; padding: 0; border: 0; background: none; cursor: zoom-in; }
.sheet img { display: block; max-width: 100%; height: auto; }
.pair img { width: 100%; }

dialog { width: 100%; height: 100%; max-width: none; max-height: none; padding: 0; border: 0; background: var(--page); color: inherit; }
dialog[open] { display: grid; grid-template: auto minmax(0, 1fr) / minmax(0, 1fr); }
dialog header { align-items: center; background: var(--card); }
dialog header button { padding: 0 12px; }
.stage { overflow: auto; padding: 16px; overscroll-behavior: contain; }
.stage img { display: block; margin: auto; height: auto; image-rendering: pixelated; cursor: zoom-in; }

@media (max-width: 860px) {
  nav, .brand, .gaps .bar { display: none; }
  .top, .frameset { padding: 0 12px; }
  .frameset, .pair { grid-template-columns: minmax(0, 1fr); }
  .pair pre { height: 50vh; border-left: 0; border-top: 1px solid var(--line); }
  .chart tr { display: grid; grid-template-columns: 1fr auto; align-items: center; }
  .chart .bar { grid-area: 2 / 1 / 3 / 3; }
  .gaps th, .gaps td { padding-inline: 12px 6px; }
}
`;
