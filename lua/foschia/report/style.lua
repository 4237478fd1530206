-- The page's style sheet. Text has a contrast of at least 4.5 to 1, and colour never speaks alone.
return [[

:root { color-scheme: light; --ink: #1c2530; --muted: #566270; --rule: #dfe3e8; --wash: #f5f7f9;
  --accent: #0b6aa2; --serif: Charter, "Bitstream Charter", "Sitka Text", Cambria, Georgia, serif; }
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 0 20px; max-width: 1084px; background: #fff; color: var(--ink);
  font: 16px/1.55 -apple-system, "Segoe UI", Roboto, Helvetica, Arial, sans-serif;
  overflow-wrap: break-word; -webkit-print-color-adjust: exact; print-color-adjust: exact; }
p, li { max-width: 46em; }
a { color: var(--accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
h1 { margin: 30px 0 12px; max-width: 32em; text-wrap: pretty;
  font: 400 clamp(22px, 3.2vw, 32px)/1.28 var(--serif);
  letter-spacing: -.012em; }
h2 { margin: 0 0 12px; font: 400 25px/1.25 var(--serif); letter-spacing: -.01em; }
h3 { margin: 28px 0 6px; font-size: 17px; }
section { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 0 36px;
  padding: 34px 0 22px; border-top: 1px solid var(--rule); }
section > * { flex: 0 1 100%; min-width: 0; }
section > ul { margin-top: 0; }
section > p { max-width: none; margin: 0 0 12px; padding-right: max(0px, 100% - 48em); }
footer { padding: 8px 0 32px; border-top: 1px solid var(--rule); color: var(--muted);
  font-size: 14px; }

.masthead { display: flex; flex-wrap: wrap; gap: 4px 24px; justify-content: space-between;
  max-width: none; margin: 0; padding: 22px 0 12px; border-bottom: 2px solid var(--ink);
  color: var(--muted); font-size: 14px; overflow-wrap: anywhere; }
.masthead b { margin-right: 10px; color: var(--ink); letter-spacing: .14em;
  text-transform: uppercase; }
.use { color: var(--ink); font-weight: 600; }
.context { margin: 0 0 20px; color: var(--muted); font-size: 17px; }
.caveat { max-width: none; margin: 8px 0; padding: 9px 14px; border-left: 4px solid var(--accent);
  background: #edf5fa; font-size: 15px; }
.caution { border-color: #b97a00; background: #fdf5e2; }
.alarm { margin-top: 18px; border-color: #b3261e; background: #fdeceb; }
.highlights { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px;
  margin: 20px 0 4px; }
.highlights div { display: grid; grid-row: span 2; grid-template-rows: subgrid; row-gap: 0;
  padding: 14px 16px; border-radius: 6px; background: var(--wash); }
.highlights dt { font-size: 14px; font-weight: 600; overflow-wrap: anywhere; }
.highlights dd { margin: 0; color: var(--muted); font-size: 13.5px; }
.highlights dd b { display: block; color: var(--ink); font-size: 30px; font-weight: 500;
  line-height: 1.35; letter-spacing: -.02em; }
header { padding-bottom: 14px; }
nav ul { display: flex; flex-wrap: wrap; gap: 0 20px; margin: 0 0 20px; padding: 0;
  list-style: none; font-size: 14px; }
nav a { display: block; padding: 3px 0; text-decoration: none; }
nav a:hover { text-decoration: underline; }

figure { margin: 0; min-width: 0; }
figcaption { max-width: 54em; color: var(--muted); font-size: 13.5px; line-height: 1.45; }
figcaption b { color: var(--ink); }
.file { display: inline-block; font: 11.5px ui-monospace, Menlo, Consolas, monospace; }
.figures { display: flex; flex-wrap: wrap; gap: 28px 12px; margin: 14px 0 18px; }
.figures figcaption { padding: 6px 8px 0; contain: inline-size; }
.panels { display: flex; flex-wrap: wrap; align-items: flex-start; gap: 12px; }
.panels svg { width: 340px; max-width: 100%; }
.across-2 .panels { max-width: 752px; }
.figures:has(> .across-1:only-child) { flex: 0 1 auto; }
.across-1:only-child svg, .across-2 svg { width: 370px; }

.table { flex: 0 1 auto; margin: 14px 0 18px; }
.table:has(.rules) { flex-basis: 100%; }
.table figcaption { margin-bottom: 8px; contain: inline-size; }
/* A shadow shows where a table goes on, until the white that scrolls with the table covers it. */
.scrolls { overflow-x: auto;
  background: linear-gradient(#fff, #fff) right / 14px 100% no-repeat local,
  linear-gradient(to left, #0003, #0000) right / 14px 100% no-repeat; }
table { min-width: min(100vw - 28px, 35.5em); border-collapse: collapse;
  border-block: 1.5px solid var(--ink); font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 11px; text-align: left; vertical-align: baseline; }
tr > :first-child { padding-left: 2px; }
tr > :last-child { padding-right: 2px; }
thead th { border-bottom: 1px solid var(--ink); font-weight: 600; vertical-align: bottom; }
tbody th { font-weight: 500; }
tbody tr + tr { border-top: 1px solid var(--rule); }
.number { text-align: right; }
td.number, small { white-space: nowrap; }
small { color: var(--muted); font-size: 12.5px; }
details { margin: 10px 0; }
summary { padding: 3px 0; color: var(--accent); font-size: 15px; cursor: pointer; }
details .table { margin-top: 10px; }
pre { padding: 14px; background: var(--wash); font-size: 13px; white-space: pre-wrap; }

.rules { margin: 0; padding: 0; border-block: 1.5px solid var(--ink); list-style: none;
  font-size: 14.5px; }
.rules li { display: grid; grid-template-columns: 2.4em minmax(0, 1fr) 11em repeat(3, 6.6em);
  gap: 4px 14px; align-items: center; max-width: none; padding: 8px 0; }
.rules li + li { border-top: 1px solid var(--rule); }
.rules li > * { overflow-wrap: anywhere; }
.rules i { color: var(--muted); font-size: 11.5px; font-style: normal; letter-spacing: .05em; }
.condition { display: grid; grid-template-columns: 2.7em minmax(0, 1fr); align-items: baseline; }
.verdict i { display: inline-block; width: 3.1em; }
.verdict b { color: var(--colour); }
.measure { padding-bottom: 6px; color: var(--muted); font-size: 12px; white-space: nowrap; }
.measure b { display: block; color: var(--ink); font-size: 14px; font-weight: 500;
  line-height: 1.2; }
.measure[style] { background: linear-gradient(to right, var(--colour)
  var(--share), var(--rule) var(--share)) bottom / 100% 3px no-repeat; }

.flow { display: flex; flex-wrap: wrap; gap: 12px 30px; margin: 18px 0; padding: 0;
  list-style: none; }
.flow li { position: relative; flex: 0 1 220px; padding: 10px 14px; border: 1px solid #b9c1ca;
  border-radius: 6px; color: var(--muted); font-size: 14px; }
.flow b { display: block; color: var(--ink); font-size: 18px; font-weight: 500; }
.flow li + li::before { content: "→" / ""; position: absolute; top: calc(50% - 11px); left: -23px; }
.overlays { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(230px, 45%), 1fr));
  gap: 14px;
  margin: 18px 0; }
.overlays img { display: block; width: 100%; margin-bottom: 4px; border-radius: 4px; }
.overlays figcaption { overflow-wrap: anywhere; }
.findings { padding: 0; list-style: none; }
.findings > li { margin: 8px 0; }
.findings li { max-width: none; }
.findings ul { color: var(--muted); font-size: 13.5px; overflow-wrap: anywhere; }
.clear { border-color: #b9c1ca; background: var(--wash); }
.prose p { font-family: var(--serif); font-size: 16px; line-height: 1.65; }
.references { padding-left: 1.8em; color: var(--muted); font-size: 14px; }
.references li { max-width: 60em; margin: 5px 0; }

@media (max-width: 800px) {
  .rules li { grid-template-columns: 2.2em repeat(3, minmax(0, 1fr)); align-items: baseline; }
  .rules .conditions, .rules .verdict { grid-column: 2 / -1; }
  .rules .verdict + .measure { grid-column: 2; }
}
@media screen and (max-width: 540px) {
  body { padding: 0 14px; }
  td small { display: block; }
  th, td { padding-inline: 7px; }
  .figures:has(figure), .figures figure { flex-basis: 100% !important; }
  .figures figure .panels svg { width: 100%; }
  .flow { gap: 24px; }
  .flow li { flex-basis: 100%; }
  .flow li + li::before { content: "↓" / ""; top: -24px; left: 50%; }
}
@page { margin: 16mm 14mm; }
@media print {
  body { max-width: none; padding: 0; zoom: .65; }
  nav { display: none; }
  section { display: block; }
  h2, h3, summary, .table figcaption { break-after: avoid; }
  figure, .panels svg, tr, .rules li, .flow { break-inside: avoid; }
  .scrolls { overflow: visible; background: none; }
  .rules li { grid-template-columns: 2.4em minmax(0, 1fr) 11em repeat(3, 6.6em); }
  .rules .conditions, .rules .verdict, .rules .verdict + .measure { grid-column: auto; }
  details::details-content { content-visibility: visible; }
}
]]
