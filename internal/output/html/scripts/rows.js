// Lines of source as rows, each with its number, its cost and the notes under it.
import { element } from "./dom.js";
import { quantity } from "./format.js";
import { highlight } from "./highlight.js";

/** @import { LineCost, Note, Source } from "./data.js" */

/**
 * Words a line: "a.go:12 (old)".
 * @param {Source} source
 * @param {number} line
 */
export function lineLabel({ label }, line) {
  return label.replace(/( \((old|new)\))?$/, `:${line}$&`);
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
export function sourceRows(source, costs, notes, first, last) {
  const costAt = new Map(costs.map((cost) => [cost.line, cost]));
  /** @type {Map<number, Note[]>} */
  const notesAt = new Map();
  for (const note of notes) notesAt.set(note.line, [...(notesAt.get(note.line) ?? []), note]);

  const rows = element("div", { class: costs.length > 0 ? "rows costed" : "rows" });
  for (const [i, pieces] of highlight(source.text).entries()) {
    const line = i + 1;
    if (line < first || line > last) continue;
    const number = element("a", { class: "number" }, String(line));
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
