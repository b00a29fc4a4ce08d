// Starts the page, and shows the view that the address names.
import { bindControls, goTo, readAddress, syncControls } from "./address.js";
import { drawCalls } from "./calls.js";
import { bindCopyButtons } from "./copy.js";
import { unpack } from "./data.js";
import { notice, onKey, part } from "./dom.js";
import { drawFlame } from "./flame.js";
import { drawPanel } from "./panels.js";
import { currentPlace, restoreFocus, restoreFolds, restorePlace, watchPlace } from "./place.js";
import { drawSource } from "./source.js";
import { fitTables } from "./tables.js";
import { updateTabs } from "./tabs.js";
import { bindTheme } from "./theme.js";

/** @import { Place } from "./place.js" */

bindTheme(() => showView());
const pageData = await unpack(part(document, "#data").textContent ?? "");
// Views have no ids, since a browser moves the focus to an element whose id is the address.
const views = [...document.querySelectorAll("section")].filter((section) => section.matches(".view"));
/** @type {Record<string, typeof drawSource>} */
const drawers = { flame: drawFlame, calls: drawCalls, source: drawSource, panel: drawPanel };
/**
 * Where the reader was when they last left each view, by its address.
 * @type {Map<string, Place>}
 */
const leftAt = new Map();

/** @param {Place} [place] where the reader was, if they have been at this address before */
function showView(place) {
  const { view: id, params } = readAddress();
  const current = views.find((view) => view.dataset.view === id) ?? views[0];
  const arriving = Boolean(current.hidden);
  const before = currentPlace();
  part(document, "#notices").replaceChildren();
  if (id && current.dataset.view !== id) notice(`This page has no view “${id}”, so this is its overview.`);
  for (const view of views) view.hidden = view !== current;
  if (arriving) scrollTo(0, 0);
  updateTabs(current.dataset.view ?? "");
  syncControls(current, params);

  // While its parts are replaced, the view must keep its length, or the page would jump to the top.
  current.style.minHeight = `${current.offsetHeight}px`;
  drawers[current.dataset.draw ?? ""]?.(current, params, pageData, arriving);
  if (place) restoreFolds(place);
  fitTables(current);

  // Charts take their size in a microtask of their own.
  queueMicrotask(() => {
    current.style.removeProperty("min-height");
    if (place) restorePlace(place);
    moveFocus(current, place ?? (arriving ? undefined : before));
    document.body.dataset.showing = location.hash;
  });
}

/**
 * Puts the focus back where it was in the view, or else on the view. It stays on a tab, for the keyboard's sake.
 * @param {HTMLElement} view
 * @param {Place} [place]
 */
function moveFocus(view, place) {
  if (place && place.focus >= 0) restoreFocus(place);
  const active = document.activeElement;
  if (!view.contains(active) && !active?.closest("header")) view.focus({ preventScroll: true });
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest("a[href^='#']") : null;
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!link || opensElsewhere) return;
  event.preventDefault();
  leftAt.set(part(document, "nav [aria-current]").getAttribute("href") ?? "", { ...currentPlace(), focus: -1 });
  const hash = link.getAttribute("href") ?? "";
  goTo(hash, "push", link.closest("nav") ? leftAt.get(hash) : undefined);
}

for (const view of views) {
  bindControls(view);
  view.addEventListener("toggle", () => fitTables(view), { capture: true });
}
bindCopyButtons();
watchPlace();
addEventListener("click", followLink);
addEventListener("popstate", (event) => showView(event.state?.place));

let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) showView();
  drawnWidth = innerWidth;
});

addEventListener("keydown", (event) => {
  const search = document.querySelector(".view:not([hidden]) [type=search]");
  if (search instanceof HTMLElement && event.target !== search) onKey(event, { "/": () => search.focus() });
});

showView(history.state?.place);
