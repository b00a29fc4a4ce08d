// The views that are made of charts: samples, trace, collector, load and scaling.
import { changeAddress } from "./address.js";
import { drawChart } from "./chart.js";
import { choose, element, onKey, part } from "./dom.js";

/** @import { Chart, Data, Table } from "./data.js" */

/** @type {import("uplot")[]} */
let plots = [];

/**
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {Data} data
 */
export function drawPanel(view, params, data) {
  const panels = data.panels[view.dataset.view ?? ""];
  const labels = panels.map(({ label }) => label);
  const panel = panels[choose(view, params, "panel", labels)];
  part(view, ".facts").replaceChildren(
    ...panel.facts.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))),
  );
  part(view, ".merged").textContent = panel.note;
  part(view, ".tables").replaceChildren(...(panel.tables ?? []).map(tableOf));
  part(view, ".zoom").hidden = !panel.zooms;

  const canvas = part(view, ".charts");
  const { charts = [] } = panel;
  canvas.hidden = charts.length === 0;
  const zoom = panel.zooms ? bindZoom(view, params, extent(charts[0])) : null;
  // While the charts are replaced, the page must keep its length, or it would jump to the top.
  canvas.style.minHeight = `${canvas.offsetHeight}px`;
  for (const plot of plots) plot.destroy();
  canvas.replaceChildren();
  plots = charts.map((chart) => {
    const figure = canvas.appendChild(element("figure", {}, element("figcaption", {}, chart.title)));
    return drawChart(figure, chart, zoom?.range ?? extent(chart), zoom?.set ?? null);
  });
  requestAnimationFrame(() => canvas.style.removeProperty("min-height"));
}

/**
 * Returns the range of x, with room for points and bars at its ends.
 * @param {Chart} chart
 * @returns {[number, number]}
 */
function extent({ x, ticks, labels, series }) {
  const [first, last] = [x[0], x[x.length - 1]];
  let room = series[0].style === "area" ? 0 : 0.02;
  if (ticks || labels) room = labels ? 0.12 : 0.5 / Math.max(1, x.length - 1);
  const margin = last > first ? (last - first) * room : Math.abs(first) / 2 || 1;
  return [first - margin, last + margin];
}

/**
 * Reads the zoom from the address, and lets buttons and keys change it.
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {[number, number]} whole
 */
function bindZoom(view, params, [least, most]) {
  const asked = [Number(params.get("from") ?? least), Number(params.get("to") ?? most)];
  const [from, to] = asked[0] < asked[1] ? asked : [least, most];
  const span = to - from;
  const reset = () => changeAddress({ from: null, to: null }, "push");
  /** @type {(start: number, end: number) => void} */
  const set = (start, end) => {
    const width = Math.max(end - start, (most - least) / 1000);
    if (width >= (most - least) * 0.999) return reset();
    const left = Math.max(least, Math.min(start, most - width));
    changeAddress({ from: left.toPrecision(7), to: (left + width).toPrecision(7) }, "push");
  };
  const buttons = {
    "+": () => set(from + span / 4, to - span / 4),
    "-": () => set(from - span / 2, to + span / 2),
    0: reset,
  };
  for (const [key, action] of Object.entries(buttons)) part(view, `[data-key="${key}"]`).onclick = action;
  const canvas = part(view, ".charts");
  canvas.ondblclick = reset;
  canvas.onkeydown = (event) =>
    onKey(event, {
      ...buttons,
      ArrowLeft: () => set(from - span / 4, to - span / 4),
      ArrowRight: () => set(from + span / 4, to + span / 4),
    });
  return { range: /** @type {[number, number]} */ ([from, to]), set };
}

/** @param {Table} table */
function tableOf({ align, rows: [heading, ...rows] }) {
  /** @type {Record<string, string>} */
  const classes = { n: "name", r: "figure", l: "" };
  /** @type {(tag: "th" | "td", cells: string[]) => HTMLElement} */
  const row = (tag, cells) =>
    element("tr", {}, ...cells.map((cell, i) => element(tag, { class: classes[align[i]] }, cell)));
  const body = element("tbody", {}, ...rows.map((cells) => row("td", cells)));
  const table = element("table", {}, element("thead", {}, row("th", heading)), body);
  return element("div", { class: "table", tabindex: "0" }, table);
}
