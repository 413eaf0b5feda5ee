export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#3b5bdb"/><path d="M12 3v8" stroke="#fff" stroke-width="1.5"/><path d="M9.5 10h5l1.5 3.5-4 7.5-4-7.5z" fill="#fff"/></svg>`;

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --inset: #f3f4f7; --line: #e1e4ea; --text: #1b2130; --muted: #5d6678;
  --info: #3451c7; --good: #15703f; --bad: #b92a32; --warn: #8a5a00; --first: #5573e8; --second: #e8963a; --third: #2f9e8f;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #10131a; --card: #191d27; --inset: #11151d; --line: #2b3140; --text: #e5e8ef; --muted: #99a2b5;
    --info: #93a9ff; --good: #5fd393; --bad: #ff8f94; --warn: #eebb5c; --first: #728df5; --second: #eea552; --third: #4fc2b2;
  }
}
* { box-sizing: border-box; margin: 0; min-width: 0; }
body { background: var(--page); color: var(--text); font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
a { color: var(--info); text-decoration: none; }
a:hover { text-decoration: underline; }
h1 { font-size: 22px; line-height: 1.3; }
h2 { font-size: 16px; }
h3 { font-size: 15px; }
small { font-size: 12.5px; font-weight: 400; }
code, pre { font: 12.5px/1.55 ui-monospace, "DejaVu Sans Mono", monospace; }
pre { background: var(--inset); border: 1px solid var(--line); border-radius: 6px; padding: 8px 0; }
pre span { display: block; padding: 0 12px; white-space: pre-wrap; }
.added { background: color-mix(in srgb, var(--good) 14%, transparent); }
.removed { background: color-mix(in srgb, var(--bad) 14%, transparent); }
.muted { color: var(--muted); }
.words { white-space: pre-wrap; }

.top { background: var(--card); border-bottom: 1px solid var(--line); }
.top > div, main { max-width: 1160px; margin: auto; padding: 0 24px; }
.top > div { display: flex; flex-wrap: wrap; align-items: center; gap: 0 28px; }
.brand { display: flex; align-items: center; gap: 8px; color: var(--text); font-size: 16px; font-weight: 700; }
.top nav { display: flex; flex: 1; gap: 22px; overflow-x: auto; white-space: nowrap; }
.top nav a { flex: none; padding: 15px 0 13px; border-bottom: 2px solid transparent; color: var(--muted); }
.top nav a:hover, .brand:hover { color: var(--text); text-decoration: none; }
.top nav a[aria-current] { border-color: var(--info); color: var(--text); font-weight: 600; }
main { display: grid; gap: 16px; padding-block: 24px 40px; }
section { display: grid; gap: 10px; margin-top: 6px; }
.heading { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 12px; }
.heading h1 { margin-bottom: 4px; }
.row, .pager { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.pager { justify-content: center; gap: 14px; }
.pager:empty { display: none; }
.facts { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 12px; }
.grow { flex: 1 1 120px; }

.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.item { display: grid; gap: 9px; padding: 16px 18px; scroll-margin-top: 30vh; }
.item footer { padding-top: 10px; border-top: 1px solid var(--line); }
.empty { padding: 48px 24px; text-align: center; }
.empty strong { font-size: 16px; }
.empty p { max-width: 56ch; margin: 6px auto 0; }
.good { --tone: var(--good); } .bad { --tone: var(--bad); } .warn { --tone: var(--warn); } .info { --tone: var(--info); }
.badge, .note { background: color-mix(in srgb, var(--tone, var(--muted)) 12%, transparent); color: var(--tone, var(--muted)); }
.badge { display: inline-block; padding: 1px 8px; border-radius: 99px; font-size: 12px; font-weight: 600; white-space: nowrap; }
.note { padding: 9px 14px; border-radius: 8px; }
.note a { color: inherit; text-decoration: underline; }
summary { color: var(--muted); cursor: pointer; }
details[open] summary { margin-bottom: 8px; }
.cases, .cases li { display: grid; gap: 6px; padding: 0; }
.cases { gap: 16px; }
blockquote { padding-left: 12px; border-left: 3px solid var(--line); }

.stats { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 16px; }
.stat { display: grid; align-content: start; padding: 14px 18px; }
.stat strong { font-size: 26px; line-height: 1.3; }
.stat strong a { color: inherit; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 16px; }
.chart { padding: 14px 18px 10px; }
.chart figcaption { display: flex; align-items: baseline; gap: 14px; margin-bottom: 8px; }
.chart figcaption strong { flex: 1; }
.chart > p { padding: 72px 0; text-align: center; }
.chart svg { display: block; width: 100%; }
.chart text { fill: var(--muted); font-size: 11px; }
.chart line { stroke: var(--line); }
.chart polyline { fill: none; stroke: var(--series); stroke-width: 2; stroke-linejoin: round; }
.s0 { --series: var(--first); } .s1 { --series: var(--second); } .s2 { --series: var(--third); }
g.s0, g.s1, g.s2 { fill: var(--series); }
.key::before { content: ""; display: inline-block; width: 9px; height: 9px; margin-right: 6px; border-radius: 2px; background: var(--series); }
.hover { fill: var(--text); opacity: 0; }
.hover:hover { opacity: 0.07; }

.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 9px 14px; text-align: left; white-space: nowrap; }
th { color: var(--muted); font-size: 12.5px; font-weight: 600; }
td { border-top: 1px solid var(--line); }
td.wide { width: 100%; min-width: 200px; white-space: normal; }
td.words { min-width: 200px; white-space: pre-wrap; }
td.pull { min-width: 260px; } td.when { min-width: 120px; } td.act { min-width: 100px; } td.advice { min-width: 215px; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
progress { width: 56px; height: 6px; margin-right: 4px; border: 0; border-radius: 3px; overflow: hidden; background: var(--line); vertical-align: 2px; }
progress::-webkit-progress-bar { background: var(--line); }
progress::-webkit-progress-value { background: var(--first); }
progress::-moz-progress-bar { background: var(--first); }

button, .button, select, input { height: 32px; padding: 0 12px; border: 1px solid var(--line); border-radius: 7px; background: var(--card); color: var(--text); font: inherit; }
select { max-width: 260px; }
button, .button { display: inline-grid; place-items: center; cursor: pointer; white-space: nowrap; }
button:hover, .button:hover { border-color: var(--muted); text-decoration: none; }
.primary, button[aria-pressed="true"] { border-color: #3b5bdb; background: #3b5bdb; color: #fff; }
.quiet { padding: 0; border: 0; color: var(--muted); }
.login { max-width: 420px; padding-top: 18vh; }
.login form { gap: 12px; padding: 28px; }
.login .brand { margin-bottom: 8px; font-size: 19px; }
.login input, .login button { height: 38px; }
@media (max-width: 640px) {
  .top > div, main { padding-inline: 14px; }
  .top > div { justify-content: space-between; padding-top: 10px; }
  .top nav { flex-basis: 100%; order: 1; gap: 18px; }
  .grow { flex-basis: 0; }
  .grow:not(:empty) { flex-basis: 100%; order: 1; }
  .chart text { font-size: 15px; }
  .number, progress, table:has(.job) thead { display: none; }
  th, td { padding-inline: 10px; }
  td { white-space: normal; }
  td.wide, td.words, td.pull, td.advice { min-width: 110px; }
  td:has(progress) { white-space: nowrap; }
  .job { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; padding: 6px 4px; }
  .job + .job { border-top: 1px solid var(--line); }
  .job td { min-width: 0; padding-block: 4px; border: 0; }
  .job td:empty { display: none; }
}
`;
