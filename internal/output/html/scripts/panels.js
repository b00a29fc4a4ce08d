// The views that are made of charts: samples, trace, collector, load and scaling.
import { changeAddress } from "./address.js";
import { drawChart } from "./chart.js";
import { choose, element, notice, onKey, part } from "./dom.js";
import { tableOf } from "./tables.js";

/** @import { Chart, Data } from "./data.js" */

/** @type {import("uplot")[]} */
let plots = [];

/**
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {Data} data
 */
export function drawPanel(view, params, data) {
  const panels = data.panels[view.dataset.view ?? ""];
  const panel = panels[choose(view, params, "panel", panels)];
  part(view, ".facts").replaceChildren(
    ...panel.facts.map(({ name, value, tone = "" }) =>
      element("div", { class: tone }, element("dt", {}, name), element("dd", {}, value)),
    ),
  );
  Object.assign(part(view, ".alarm"), { textContent: panel.alarm, hidden: !panel.alarm });
  part(view, ".merged").textContent = panel.note;
  part(view, ".tables").replaceChildren(...(panel.tables ?? []).map(tableOf));
  part(view, ".zoom").hidden = !panel.zooms;

  const canvas = part(view, ".charts");
  const { charts = [] } = panel;
  canvas.hidden = charts.length === 0;
  const zoom = panel.zooms ? bindZoom(view, params, charts[0]) : null;
  if (!zoom) canvas.onkeydown = canvas.ondblclick = null;
  const hidden = params.get("hide")?.split("|") ?? [];
  /** @param {string} label of a series */
  const toggle = (label) => {
    const others = hidden.filter((other) => other !== label);
    changeAddress({ hide: (hidden.includes(label) ? others : [...others, label]).join("|") });
  };
  for (const plot of plots) plot.destroy();
  canvas.replaceChildren();
  plots = charts.map((chart) => {
    const figure = canvas.appendChild(element("figure", {}, element("figcaption", {}, chart.title)));
    return drawChart(figure, chart, { range: zoom?.range ?? extent(chart), onZoom: zoom?.set, hidden, toggle });
  });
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
 * @param {Chart} chart
 */
function bindZoom(view, params, chart) {
  const [least, most] = extent(chart);
  let [from, to] = [Number(params.get("from") ?? least), Number(params.get("to") ?? most)];
  if (!(from < to && chart.x.some((x) => from <= x && x <= to))) {
    notice("The address zooms to a range in which nothing was measured. The charts show all that was.");
    [from, to] = [least, most];
  }
  const span = to - from;
  const reset = () => changeAddress({ from: null, to: null }, "push");
  /** @type {(start: number, end: number) => void} */
  const set = (start, end) => {
    // A range holds a point or two at least, however they are spaced.
    const middle = (start + end) / 2;
    const nearest = chart.x.reduce((best, x) => Math.min(best, Math.abs(x - middle)), Infinity);
    const width = Math.max(end - start, 2.1 * nearest, (2 * (most - least)) / chart.x.length);
    if (width >= (most - least) * 0.999) return reset();
    const left = Math.max(least, Math.min(middle - width / 2, most - width));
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
