// The source view: a file with its cost per line, findings, decisions and assembly.
import { lineAddress } from "./address.js";
import { choose, element, part } from "./dom.js";
import { quantity } from "./format.js";
import { highlight } from "./highlight.js";

/** @import { Data, LineCost, Note, Source } from "./data.js" */

/**
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {Data} data
 */
export function drawSource(view, params, data) {
  const source = data.sources.find(({ name }) => name === params.get("file")) ?? data.sources[0];
  const asked = source.name === params.get("file") ? Number(params.get("line")) : 0;
  const measure = choose(view, params, "measure", data.measures, usualMeasure(source, asked));
  const costs = source.costs.filter((cost) => cost.measure === measure).sort((a, b) => b.share - a.share);
  const notes = source.notes.filter(({ layer }) => layer === "finding" || params.get(layer) === "1");
  for (const layer of ["decision", "assembly"]) {
    part(view, `label:has([name=${layer}])`).hidden = !source.notes.some((note) => note.layer === layer);
  }
  /** @type {HTMLSelectElement} */ (part(view, "[name=file]")).value = source.name;

  part(view, ".hot-lines").replaceChildren(
    ...costs.slice(0, 8).map((cost) => {
      const address = `${lineAddress(source.name, cost.line)}&measure=${measure}`;
      return element("a", { href: address }, `line ${cost.line} `, element("b", {}, quantity(cost.share, "share", 2)));
    }),
  );
  const listing = part(view, ".listing");
  listing.replaceChildren(sourceRows(source, costs, notes, 1, Infinity));
  const row = listing.querySelector(`[data-line="${asked || costs[0]?.line || notes[0]?.line}"]`);
  if (asked) row?.setAttribute("aria-current", "location");
  if (row instanceof HTMLElement) listing.scrollTop = row.offsetTop - listing.clientHeight / 3;
}

/**
 * Measures come in order of importance. Returns the first in which the line, or else the file, has a cost.
 * @param {Source} source
 * @param {number} line
 */
function usualMeasure({ costs }, line) {
  const atLine = costs.filter((cost) => cost.line === line);
  const measures = (atLine.length > 0 ? atLine : costs).map(({ measure }) => measure);
  return measures.reduce((a, b) => Math.min(a, b), measures[0] ?? 0);
}

/**
 * Returns the few lines around one, which is marked.
 * @param {Source} source
 * @param {number} line
 */
export function excerpt(source, line) {
  const rows = sourceRows(source, [], [], line - 2, line + 2);
  rows.querySelector(`[data-line="${line}"]`)?.setAttribute("aria-current", "location");
  return element("div", { class: "code" }, rows);
}

/**
 * @param {Source} source
 * @param {LineCost[]} costs costliest first
 * @param {Note[]} notes
 * @param {number} first
 * @param {number} last
 */
function sourceRows(source, costs, notes, first, last) {
  const costAt = new Map(costs.map((cost) => [cost.line, cost]));
  /** @type {Map<number, Note[]>} */
  const notesAt = new Map();
  for (const note of notes) notesAt.set(note.line, [...(notesAt.get(note.line) ?? []), note]);

  const rows = element("div", { class: costs.length > 0 ? "rows costed" : "rows" });
  for (const [i, pieces] of highlight(source.text).entries()) {
    const line = i + 1;
    if (line < first || line > last) continue;
    const number = element(
      "a",
      { class: "number", href: lineAddress(source.name, line), tabindex: "-1" },
      String(line),
    );
    const row = element("div", { class: "row", "data-line": String(line) }, number, element("code", {}, ...pieces));
    if (costs.length > 0) row.prepend(costCell(costAt.get(line), costs[0].share));
    rows.append(row);
    for (const { layer, label, text } of notesAt.get(line) ?? []) {
      rows.append(element("div", { class: `note ${layer}` }, label && element("b", {}, `${label} `), text));
    }
  }
  return rows;
}

/**
 * @param {LineCost | undefined} cost
 * @param {number} largest
 */
function costCell(cost, largest) {
  const cell = element("span", { class: "cost" });
  if (cost) {
    cell.append(element("small", {}, cost.amount), quantity(cost.share, "share", 2));
    cell.style.setProperty("--part", `${(100 * cost.share) / largest}%`);
  }
  return cell;
}
