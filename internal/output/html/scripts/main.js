// Starts the page, and shows the view that the address names.
import { bindControls, readAddress, syncControls } from "./address.js";
import { drawCalls } from "./calls.js";
import { unpack } from "./data.js";
import { onKey, part } from "./dom.js";
import { drawFlame } from "./flame.js";
import { drawPanel } from "./panels.js";
import { drawSource } from "./source.js";

const pageData = await unpack(part(document, "#data").textContent ?? "");
// Views have no ids, since a browser moves the focus to an element whose id is the address.
const views = [...document.querySelectorAll("section")].filter((section) => section.matches(".view"));
/** @type {Record<string, typeof drawPanel>} */
const drawers = { flame: drawFlame, calls: drawCalls, source: drawSource, panel: drawPanel };

function showView() {
  const { view: id, params } = readAddress();
  const current = views.find((view) => view.dataset.view === id) ?? views[0];
  const arriving = current.hidden;
  for (const view of views) {
    view.hidden = view !== current;
    part(document, `nav [data-view=${view.dataset.view}]`).ariaCurrent = view === current ? "page" : null;
  }
  // A tab leads back to its view as it was left.
  part(document, "nav [aria-current]").setAttribute(
    "href",
    current.dataset.view === id ? location.hash : `#${current.dataset.view}`,
  );
  syncControls(current, params);
  drawers[current.dataset.draw ?? ""]?.(current, params, pageData);
  if (arriving) {
    scrollTo(0, 0);
    if (!document.activeElement?.closest("nav")) current.focus({ preventScroll: true });
  }
  document.body.dataset.showing = location.hash;
}

for (const view of views) bindControls(view);
addEventListener("hashchange", showView);

let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) showView();
  drawnWidth = innerWidth;
});

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", showView);
part(document, "#theme").onclick = () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
  style.colorScheme = dark ? "light" : "dark";
  showView();
};

addEventListener("keydown", (event) => {
  const search = document.querySelector(".view:not([hidden]) [type=search]");
  if (search instanceof HTMLElement && event.target !== search) onKey(event, { "/": () => search.focus() });
});

showView();
