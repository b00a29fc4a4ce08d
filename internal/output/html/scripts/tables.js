// Tables: those that the scripts build, and fitting any table to a narrow window.
import { element } from "./dom.js";

/** @import { Cell, Table } from "./data.js" */

/** @param {Table} table */
export function tableOf({ align, heading, rows }) {
  /** @type {Record<string, string>} */
  const classes = { n: "name", r: "figure", l: "" };
  /** @type {(cell: Cell) => Node | string} */
  const content = ({ text, address }) => (address ? element("a", { href: address }, text) : text);
  /** @type {(tag: "th" | "td", cells: (Node | string)[]) => HTMLElement} */
  const row = (tag, cells) =>
    element("tr", {}, ...cells.map((cell, i) => element(tag, { class: classes[align[i]] }, cell)));
  const body = element("tbody", {}, ...rows.map((cells) => row("td", cells.map(content))));
  const table = element("table", {}, element("thead", {}, row("th", heading)), body);
  return element("div", { class: "table" }, table);
}

/**
 * Stacks each table that is wider than its box: a row's cells wrap, each under the name of its column.
 * @param {HTMLElement} view
 */
export function fitTables(view) {
  for (const box of view.querySelectorAll(".table")) {
    box.classList.remove("stacked");
    if (box.scrollWidth <= box.clientWidth) continue;
    const names = [...box.querySelectorAll("thead th")].map((heading) => heading.textContent ?? "");
    for (const cell of box.querySelectorAll("td")) cell.dataset.column = names[cell.cellIndex] ?? "";
    box.classList.add("stacked");
  }
}
