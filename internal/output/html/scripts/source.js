// The source view: a file with its cost per line, findings, decisions and assembly.
import { addressWith } from "./address.js";
import { choose, element, notice, part } from "./dom.js";
import { quantity } from "./format.js";
import { sourceRows } from "./rows.js";

/** @import { Data, Source } from "./data.js" */

/** What the view was last drawn for. */
let drawnSource = { file: "", line: 0, measure: 0 };

/**
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {Data} data
 * @param {boolean} arriving whether another view showed until now
 */
export function drawSource(view, params, data, arriving) {
  const file = params.get("file") ?? data.sources[0].name;
  const source = data.sources.find(({ name }) => name === file);
  const listing = part(view, ".listing");
  /** @type {HTMLSelectElement} */ (part(view, "[name=file]")).value = file;
  for (const child of view.querySelectorAll(".of-file")) child.toggleAttribute("hidden", !source);
  if (!source) {
    notice(`This page does not have the file “${file}”. Choose one that it has.`);
    return;
  }

  const asked = Number(params.get("line"));
  const measures = data.measures.map((label) => ({ label }));
  const measure = choose(view, params, "measure", measures, usualMeasure(source, asked));
  const costs = source.costs.filter((cost) => cost.measure === measure).sort((a, b) => b.share - a.share);
  if (costs.length === 0 && measures.length > 0) noticeNoCosts(source, measure, data);
  const notes = source.notes.filter(({ layer }) => layer === "finding" || params.get(layer) === "1");
  for (const layer of ["decision", "assembly"]) {
    part(view, `label:has([name=${layer}])`).hidden = !source.notes.some((note) => note.layer === layer);
  }

  // A link within the file changes the line alone.
  /** @param {number | string} line */
  const addressOf = (line) => addressWith({ file, line, measure: data.measures[measure] ?? null });
  part(view, ".hot-lines").replaceChildren(
    ...costs.slice(0, 8).map(({ line, share }) => {
      return element("a", { href: addressOf(line) }, `line ${line} `, element("b", {}, quantity(share, "share", 2)));
    }),
  );
  part(view, ".hot-lines").onclick = () => {
    drawnSource.line = 0; // so that the marked line is found again too
  };
  const sameFile = !arriving && drawnSource.file === file;
  const anchor = sameFile ? firstLineShown(listing) : null;
  listing.replaceChildren(sourceRows(source, costs, notes, 1, Infinity));
  for (const number of listing.querySelectorAll(".number")) {
    number.setAttribute("href", addressOf(number.textContent ?? ""));
    number.setAttribute("tabindex", "-1");
  }
  // Notes that come or go must not move the line that is being read.
  if (anchor) listing.scrollTop = (rowOf(listing, anchor.line)?.offsetTop ?? 0) - anchor.offset;
  else listing.scrollTo(0, 0);

  const row = rowOf(listing, asked || costs[0]?.line || notes[0]?.line);
  if (asked) row?.setAttribute("aria-current", "location");
  if (params.has("line") && !(asked && row)) notice(`${source.label} has no line ${params.get("line")}.`);
  const sameTarget = sameFile && drawnSource.line === asked && drawnSource.measure === measure;
  if (row && !sameTarget) bringIntoListing(listing, row);
  drawnSource = { file, line: asked, measure };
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
 * Says that a file has no cost in a measure, and links to files that have.
 * @param {Source} source
 * @param {number} measure
 * @param {Data} data
 */
function noticeNoCosts(source, measure, data) {
  const label = data.measures[measure];
  const others = data.sources.filter(({ costs }) => costs.some((cost) => cost.measure === measure));
  const links = others.slice(0, 5).flatMap((other, i) => {
    const address = addressWith({ file: other.name, line: null, measure: label });
    return [i === 0 ? " See " : ", ", element("a", { href: address }, other.label)];
  });
  notice(`No line of ${source.label} has a cost in “${label}”.`, ...links);
}

/**
 * @param {HTMLElement} listing
 * @param {number} line
 * @returns {HTMLElement | null}
 */
function rowOf(listing, line) {
  return listing.querySelector(`[data-line="${line}"]`);
}

/**
 * Returns the marked line if it can be seen, or else the first that can, and how far down in the listing it is.
 * @param {HTMLElement} listing
 */
function firstLineShown(listing) {
  const shown = [...listing.querySelectorAll("div")].filter((row) => row.dataset.line && isInListing(listing, row));
  const row = shown.find((row) => row.ariaCurrent) ?? shown[0];
  return row ? { line: Number(row.dataset.line), offset: row.offsetTop - listing.scrollTop } : null;
}

/**
 * @param {HTMLElement} listing
 * @param {HTMLElement} row
 */
function isInListing(listing, row) {
  const offset = row.offsetTop - listing.scrollTop;
  return offset >= 0 && offset + row.offsetHeight <= listing.clientHeight;
}

/**
 * @param {HTMLElement} listing
 * @param {HTMLElement} row
 */
function bringIntoListing(listing, row) {
  if (!isInListing(listing, row)) listing.scrollTop = row.offsetTop - listing.clientHeight / 3;
}
