// The call graph view. Go lays the graph out; here it is searched and zoomed.
import { changeAddress } from "./address.js";
import { onKey, part } from "./dom.js";
import { chooseProfile, searchTest } from "./profile.js";

/** @import { Data } from "./data.js" */

/** Below this scale the names cannot be read, so the graph scrolls instead. */
const leastFit = 0.7;

/**
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {Data} data
 */
export function drawCalls(view, params, data) {
  const { drawings } = chooseProfile(view, params, data);
  const svg = new DOMParser().parseFromString(drawings.graph, "image/svg+xml").documentElement;
  const canvas = part(view, ".graph");
  const width = Number(svg.getAttribute("width"));
  const scale = Number(params.get("scale")) || Math.max(leastFit, Math.min(1, canvas.clientWidth / width));
  svg.removeAttribute("height");
  svg.setAttribute("width", String(Math.floor(width * scale)));
  canvas.replaceChildren(svg);

  const search = params.get("q") ?? "";
  const test = searchTest(search);
  const nodes = [...svg.querySelectorAll(".node")];
  const found = search ? nodes.filter((node) => test(node.getAttribute("data-name") ?? "")) : [];
  for (const node of found) node.classList.add("match");
  part(view, ".matches").textContent = search ? `${found.length} of ${nodes.length} match` : "";
  part(view, ".merged").textContent = drawings.graphNote;
  const [target, frame] = [(found[0] ?? nodes[0]).getBoundingClientRect(), canvas.getBoundingClientRect()];
  canvas.scrollBy(target.x + target.width / 2 - frame.x - frame.width / 2, target.y - frame.y - frame.height / 2);

  /** @param {number} factor */
  const zoom = (factor) => () => changeAddress({ scale: Math.min(3, Math.max(0.1, scale * factor)).toFixed(2) });
  const actions = { "+": zoom(1.25), "-": zoom(0.8), 0: zoom(canvas.clientWidth / width / scale) };
  for (const [key, action] of Object.entries(actions)) part(view, `[data-key="${key}"]`).onclick = action;
  canvas.onkeydown = (event) => onKey(event, actions);
}
