// The tabs in the header. Each leads back to its view as it was left.
import { addressWith, readAddress } from "./address.js";
import { part } from "./dom.js";

/** The two graphs draw the same samples, so a choice in one holds for the other. */
const graphViews = ["flame", "calls"];

/** @param {string} id of the view that shows */
export function updateTabs(id) {
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("data-view") === id ? "page" : null;
  }
  const { view, params } = readAddress();
  part(document, "nav [aria-current]").setAttribute("href", view === id ? location.hash : `#${id}`);
  if (!graphViews.includes(id)) return;

  const other = part(document, `nav [data-view=${graphViews.find((graph) => graph !== id)}]`);
  const left = other.getAttribute("href") ?? "";
  /** @type {import("./address.js").Changes} */
  const shared = { q: params.get("q") };
  for (const name of ["profile", "type", "fold"]) {
    shared[name] = params.get(name);
    // The frame that was zoomed to belongs to the samples that were drawn then.
    if (readAddress(left).params.get(name) !== params.get(name)) shared.zoom = null;
  }
  other.setAttribute("href", addressWith(shared, left));
}
