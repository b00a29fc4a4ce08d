// The flame graph view: d3-flame-graph, with the address, the keyboard and the source added.
import { changeAddress } from "./address.js";
import { element, notice, onKey, part } from "./dom.js";
import { buildFrames, frameColor, frameCost, matchedWidth } from "./flametree.js";
import { quantity } from "./format.js";
import { chooseProfile, sampledLineAddress, searchTest } from "./profile.js";
import { excerpt, lineLabel } from "./rows.js";

/** @import { Data } from "./data.js" */
/** @import { Frame } from "./flametree.js" */

const frameHeight = 21;

/**
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {Data} data
 */
export function drawFlame(view, params, data) {
  const { type, drawings } = chooseProfile(view, params, data);
  const tree = params.get("invert") === "1" ? drawings.up : drawings.down;
  const top = buildFrames(tree, data);
  const search = params.get("q") ?? "";
  const test = searchTest(search);
  /** @param {Frame} frame */
  const matches = (frame) => frame !== top && test(frame.func.name);

  const canvas = part(view, ".flame");
  canvas.replaceChildren();
  const chart = flamegraph
    .default()
    .width(canvas.clientWidth)
    .cellHeight(frameHeight)
    .minFrameSize(1)
    .transitionDuration(0)
    .inverted(true)
    .resetHeightOnZoom(true)
    .setLabelHandler(({ data: frame }) => `${frame.func.name}\n${frameCost(frame, top, type)}`)
    .setColorMapper(({ data: frame }) => {
      if (!search) return frameColor(frame);
      return matches(frame) ? "var(--frame-match)" : "var(--frame-merged)";
    });
  const selection = d3.select(canvas).datum(top).call(chart);
  const root = /** @type {FrameBox} */ (/** @type {unknown} */ (selection.datum()));
  const asked = root.find((box) => box.data.index === Number(params.get("zoom")));
  if (!asked) notice("The address zooms to a frame that this graph does not have. It shows the whole graph instead.");
  const zoomed = asked ?? root;
  if (zoomed !== root) chart.zoomTo(zoomed);
  // The library grows new frames from nothing, which would flicker at every letter of a search.
  for (const frame of canvas.querySelectorAll("g.frame")) {
    d3.select(frame).select("rect").interrupt().attr("width", frame.getAttribute("width"));
  }

  /** @param {FrameBox} box */
  const zoomTo = (box) => changeAddress({ zoom: box.data.index || null }, "push");
  const inspector = part(view, ".inspector");
  /** @param {FrameBox} box */
  const point = (box) => {
    const { source, line } = box.data;
    inspect(
      inspector,
      box.data,
      frameCost(box.data, top, type),
      source && sampledLineAddress(type, source, line, data),
    );
    const frames = selection.selectAll("g.frame").attr("data-pointed", (other) => (other === box ? "" : null));
    frames.filter("[data-pointed]").raise();
  };
  /** @param {FrameBox} box */
  const pointAndReveal = (box) => {
    point(box);
    reveal(canvas.getBoundingClientRect().top + box.depth * frameHeight, inspector);
  };
  chart.onClick(zoomTo);
  if (zoomed === root || document.activeElement?.closest(".controls, header")) point(zoomed);
  else pointAndReveal(zoomed);
  bindFlameKeys(canvas, zoomed, pointAndReveal, zoomTo);

  const matched = quantity(matchedWidth(top, matches) / top.value, "share");
  part(view, ".matches").textContent = search ? `${matched} matches` : "";
  part(view, ".merged").textContent = tree.note;
  const reset = part(view, ".reset");
  reset.toggleAttribute("disabled", zoomed === root);
  reset.onclick = () => zoomTo(root);
}

/**
 * Scrolls until a frame is clear of the header and of the inspector, which both stay on the screen.
 * @param {number} top of the frame, in the window
 * @param {HTMLElement} inspector
 */
function reveal(top, inspector) {
  const highest = Math.max(0, part(document, "header").getBoundingClientRect().bottom) + frameHeight;
  const lowest = innerHeight - inspector.offsetHeight - 2 * frameHeight;
  scrollBy(0, top - Math.min(Math.max(top, highest), lowest));
}

/**
 * @param {HTMLElement} canvas
 * @param {FrameBox} start
 * @param {(box: FrameBox) => void} point
 * @param {(box: FrameBox) => void} zoomTo
 */
function bindFlameKeys(canvas, start, point, zoomTo) {
  let cursor = start;
  /** @param {FrameBox | null | undefined} box */
  const move = (box) => {
    if (!box) return;
    cursor = box;
    point(box);
  };
  /** @param {FrameBox | null} box */
  const shownBelow = (box) => box?.children?.filter((child) => child.x1 > child.x0) ?? [];
  /** @param {number} step */
  const sideways = (step) => {
    const siblings = shownBelow(cursor.parent);
    move(siblings[siblings.indexOf(cursor) + step]);
  };
  canvas.onkeydown = (event) =>
    onKey(event, {
      ArrowUp: () => move(cursor.parent),
      ArrowDown: () => move(shownBelow(cursor)[0]),
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      Enter: () => zoomTo(cursor),
      Escape: () => changeAddress({ zoom: null }, "push"),
    });
}

/**
 * Describes a frame, with the user's line that it is charged to.
 * @param {HTMLElement} inspector
 * @param {Frame} frame
 * @param {string} cost
 * @param {string | undefined} address of that line
 */
function inspect(inspector, { func, source, line }, cost, address) {
  const about = element("div", {}, element("h3", {}, func.name), element("p", {}, cost));
  inspector.replaceChildren(about);
  if (!source || !address) return;
  const link = element("a", { class: "place", href: address }, lineLabel(source, line));
  about.append(element("p", {}, func.kind === "own" ? "Costliest at " : "Reached from ", link));
  inspector.append(excerpt(source, line));
}
