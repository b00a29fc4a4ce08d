// The call graph view. Go lays the graph out; here it is searched and zoomed.
import { changeAddress, readAddress } from "./address.js";
import { onKey, part } from "./dom.js";
import { chooseProfile, sampledLineAddress, searchTest } from "./profile.js";

/** @import { Data } from "./data.js" */

/** Below this scale the names cannot be read, so the graph scrolls instead. */
const leastFit = 0.7;

/** What the view was last drawn for. */
let drawnCalls = { graph: "", search: "" };

/** @param {number} scale */
function readableScale(scale) {
  return Math.min(3, Math.max(0.1, scale));
}

/**
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {Data} data
 */
export function drawCalls(view, params, data) {
  const { type, drawings } = chooseProfile(view, params, data);
  const svg = new DOMParser().parseFromString(drawings.graph, "image/svg+xml").documentElement;
  const canvas = part(view, ".graph");
  const width = Number(svg.getAttribute("width"));
  const asked = Number(params.get("scale"));
  const scale = asked > 0 ? readableScale(asked) : Math.max(leastFit, Math.min(1, canvas.clientWidth / width));
  svg.removeAttribute("height");
  svg.setAttribute("width", String(Math.floor(width * scale)));
  for (const link of svg.querySelectorAll("a")) {
    const to = readAddress(link.getAttribute("href") ?? "").params;
    const source = data.sources.find(({ name }) => name === to.get("file"));
    if (source) link.setAttribute("href", sampledLineAddress(type, source, Number(to.get("line")), data));
  }
  const middle = {
    x: (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth,
    y: canvas.scrollTop > 0 ? (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight : 0,
  };
  canvas.replaceChildren(svg);

  const search = params.get("q") ?? "";
  const test = searchTest(search);
  const nodes = [...svg.querySelectorAll(".node")];
  const found = search ? nodes.filter((node) => test(node.getAttribute("data-name") ?? "")) : [];
  for (const node of found) node.classList.add("match");
  part(view, ".matches").textContent = search ? `${found.length} of ${nodes.length} match` : "";
  part(view, ".merged").textContent = drawings.graphNote;
  if (drawnCalls.graph === drawings.graph && drawnCalls.search === search) {
    // Only the scale has changed, so what was in the middle stays there.
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = canvas;
    canvas.scrollTo(middle.x * scrollWidth - clientWidth / 2, middle.y * scrollHeight - clientHeight / 2);
  } else if (nodes.length > 0) {
    const [target, frame] = [(found[0] ?? nodes[0]).getBoundingClientRect(), canvas.getBoundingClientRect()];
    canvas.scrollBy(target.x + target.width / 2 - frame.x - frame.width / 2, target.y - frame.y - frame.height / 2);
  }
  drawnCalls = { graph: drawings.graph, search };

  /** @param {number} factor */
  const zoom = (factor) => () => changeAddress({ scale: readableScale(scale * factor).toFixed(2) });
  const actions = { "+": zoom(1.25), "-": zoom(0.8), 0: zoom(canvas.clientWidth / width / scale) };
  for (const [key, action] of Object.entries(actions)) part(view, `[data-key="${key}"]`).onclick = action;
  canvas.onkeydown = (event) => onKey(event, actions);
}
