// Draws one chart with uPlot.
import { onKey, paint } from "./dom.js";
import { quantity, tickLabels } from "./format.js";

/** @import { Chart, Series } from "./data.js" */
/** @import UPlot from "uplot" */

const chartFont = "12px system-ui, sans-serif";

/**
 * @typedef {object} Settings what the reader has chosen for a chart
 * @property {[number, number]} range of x
 * @property {(from: number, to: number) => void} [onZoom]
 * @property {string[]} hidden the labels of the series that are switched off
 * @property {(label: string) => void} toggle switches a series on or off
 */

/**
 * @param {HTMLElement} figure
 * @param {Chart} chart
 * @param {Settings} settings
 */
export function drawChart(figure, chart, { range, onZoom, hidden, toggle }) {
  const { ticks, labels } = chart;
  const axis = { font: chartFont, labelFont: chartFont, stroke: paint("muted"), ticks: { show: false } };
  const grid = { stroke: paint("rule"), width: 1 };
  /** @type {(value: number, digits?: number) => string} */
  const xText = (value, digits) => ticks?.[chart.x.indexOf(value)] ?? quantity(value, chart.xUnit, digits);
  /** @type {UPlot.Options} */
  const options = {
    width: figure.clientWidth,
    height: chart.height || 240,
    legend: {
      markers: { dash: (_, i) => (["dashed", "band"].includes(chart.series[i - 1]?.style) ? "dashed" : "solid") },
    },
    padding: [labels ? 24 : 10, 24, 0, 0],
    cursor: { y: false, drag: { x: !!onZoom, setScale: false }, ...(onZoom && { sync: { key: "panel" } }) },
    scales: {
      x: { time: false, range },
      y: { distr: chart.log ? 3 : 1, range: (_, low, high) => yRange(chart, low, high) },
    },
    axes: [
      {
        ...axis,
        grid: { ...grid, show: !ticks },
        size: 30,
        space: 80,
        ...(!ticks && chart.xUnit !== "sec" && { label: chart.xLabel, labelSize: 16 }),
        ...(ticks && { splits: () => chart.x }),
        ...(!ticks && tickSteps(chart.xUnit)),
        values: (_, values) => ticks ?? tickLabels(values, chart.xUnit),
      },
      {
        ...axis,
        grid,
        size: 68,
        ...(chart.log ? logTicks : tickSteps(chart.yUnit)),
        values: (_, values) => tickLabels(values, chart.yUnit),
      },
    ],
    series: [
      { label: chart.xLabel, value: (_, value) => (value === null ? "" : xText(value, 4)) },
      ...chart.series.map((series) => ({
        ...seriesOptions(series, chart.yUnit),
        show: !hidden.includes(series.label),
      })),
    ],
    bands: chart.series.flatMap(({ style, color }, i) =>
      style === "band" && chart.series[i + 1]?.style === "band"
        ? [{ series: [i + 1, i + 2], fill: paint(color, 0.14) }]
        : [],
    ),
    hooks: {
      draw: [(plot) => labels && labelPoints(plot, labels)],
      setSelect: [
        (plot) => {
          const { left, width } = plot.select;
          const [from, to] = [plot.posToVal(left, "x"), plot.posToVal(left + width, "x")];
          // Zooming replaces the chart, which must first be done with its event.
          if (width > 4) setTimeout(() => onZoom?.(from, to));
        },
      ],
    },
  };
  const plot = new uPlot(options, [chart.x, ...chart.series.map(({ values }) => values)], figure);
  bindLegend(figure, chart, hidden, toggle);
  return plot;
}

/**
 * Makes each series' name a switch that the address keeps, and that the keyboard can reach.
 * @param {HTMLElement} figure
 * @param {Chart} chart
 * @param {Settings["hidden"]} hidden
 * @param {Settings["toggle"]} toggle
 */
function bindLegend(figure, chart, hidden, toggle) {
  const [, ...names] = figure.querySelectorAll("th"); // the first is of x
  for (const [i, name] of names.entries()) {
    const { label } = chart.series[i];
    Object.assign(name, { tabIndex: 0, role: "switch", ariaChecked: String(!hidden.includes(label)) });
    name.onkeydown = (event) => onKey(event, { Enter: () => toggle(label), " ": () => toggle(label) });
    /** @param {Event} event */
    const takeClick = (event) => {
      event.stopImmediatePropagation(); // before uPlot's own switch, which the next drawing would forget
      toggle(label);
    };
    name.addEventListener("click", takeClick, { capture: true });
  }
}

/**
 * Five ticks at equal ratios, since a sample's range is seldom many powers of ten.
 * @type {UPlot.Axis}
 */
const logTicks = {
  splits: (_, _axis, low, high) =>
    [0.1, 0.3, 0.5, 0.7, 0.9].map((at) => Number((low * (high / low) ** at).toPrecision(2))),
  filter: (_, splits) => splits,
};

/**
 * Puts ticks on whole numbers for counts, and on powers of two for bytes.
 * @param {string} unit
 */
function tickSteps(unit) {
  if (unit === "count")
    return { incrs: Array.from({ length: 30 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3)) };
  if (/(^|-)B($|\/)/.test(unit)) return { incrs: Array.from({ length: 54 }, (_, i) => 2 ** (i - 6)) };
  return {};
}

/**
 * @param {Chart} chart
 * @param {number | null} low null where every series is hidden
 * @param {number | null} high
 * @returns {[number, number]}
 */
function yRange(chart, low, high) {
  if (chart.yUnit === "share") return [0, 1];
  if (low === null || high === null) return [1, 2];
  if (chart.log) return [low / 1.2, high * 1.2];
  if (!chart.floating) return [0, high * 1.08 || 1];
  const margin = (high - low) * 0.1 || Math.abs(high) * 0.05 || 1;
  return [low - margin, high + margin];
}

/**
 * Series differ in shape as well as colour, so that no reader needs the colour.
 * @param {Series} series
 * @param {string} unit
 * @returns {UPlot.Series}
 */
function seriesOptions({ label, style, color, values }, unit) {
  const stroke = paint(color);
  const size = values.length > 300 ? 4 : 7;
  /** @type {Record<Series["style"], UPlot.Series>} */
  const styles = {
    line: {},
    dashed: { dash: [6, 5] },
    band: { dash: [2, 3], width: 1 },
    area: { fill: paint(color, 0.25) },
    curve: { points: { show: true, size, fill: stroke } },
    dots: { paths: () => null, fill: stroke, points: { show: true, size, fill: stroke } },
    rings: { paths: () => null, points: { show: true, size, width: 1.5, fill: paint("card") } },
    bars: { paths: uPlot.paths.bars?.({ size: [0.6, 56, 2] }), fill: stroke, width: 0 },
  };
  return {
    label,
    class: style,
    stroke,
    width: 1.5,
    points: { show: false },
    value: (_, value) => (value === null ? "" : quantity(value, unit)),
    ...styles[style],
  };
}

/**
 * Writes each point's name above it, or higher where it would cover another.
 * @param {UPlot} plot
 * @param {string[]} labels
 */
function labelPoints(plot, labels) {
  const { ctx } = plot;
  const lineHeight = 14 * devicePixelRatio;
  /** @type {{x: number, y: number, width: number}[]} */
  const written = [];
  ctx.save();
  Object.assign(ctx, { fillStyle: paint("ink"), textAlign: "center", textBaseline: "middle" });
  for (const [i, label] of labels.entries()) {
    const value = plot.data.find((values, n) => n > 0 && plot.series[n].show && values[i] !== null)?.[i];
    if (value === null || value === undefined) continue;
    const { width } = ctx.measureText(label);
    const x = Math.min(plot.valToPos(plot.data[0][i], "x", true), ctx.canvas.width - width / 2);
    let y = plot.valToPos(value, "y", true) - lineHeight;
    while (
      written.some((other) => Math.abs(other.y - y) < lineHeight && Math.abs(other.x - x) < (other.width + width) / 2)
    ) {
      y += lineHeight * 2;
    }
    ctx.fillText(label, x, y);
    written.push({ x, y, width });
  }
  ctx.restore();
}
