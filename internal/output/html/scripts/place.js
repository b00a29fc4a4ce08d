// Where the reader is in a view. Each entry of the history keeps its own, for Back and for reloading.

/**
 * @typedef {object} Place
 * @property {number} top how far the page is scrolled
 * @property {[number, number][]} boxes how far each of the view's boxes is scrolled, left and top
 * @property {boolean[]} open which of its folds are open
 * @property {number} focus which of its links and controls has the focus; -1 for none
 */

const focusables = "a, button, select, input, summary, [tabindex]";
const scrollingBoxes = ".graph, .listing, .table";

/**
 * Finds elements in the view that shows.
 * @param {string} selector
 */
function inView(selector) {
  return [...document.querySelectorAll(`.view:not([hidden]) :is(${selector})`)];
}

/** @returns {Place} */
export function currentPlace() {
  return {
    top: scrollY,
    boxes: inView(scrollingBoxes).map((box) => [box.scrollLeft, box.scrollTop]),
    open: inView("details").map((fold) => fold.hasAttribute("open")),
    focus: document.activeElement ? inView(focusables).indexOf(document.activeElement) : -1,
  };
}

export function rememberPlace() {
  history.replaceState({ place: currentPlace() }, "");
}

/** @param {Place} place */
export function restorePlace(place) {
  for (const [i, box] of inView(scrollingBoxes).entries()) box.scrollTo(...(place.boxes[i] ?? [0, 0]));
  scrollTo(0, place.top);
}

/** @param {Place} place */
export function restoreFolds(place) {
  for (const [i, fold] of inView("details").entries()) fold.toggleAttribute("open", place.open[i] ?? false);
}

/**
 * Goes by the element's position, since drawing may have replaced the element itself.
 * @param {Place} place
 */
export function restoreFocus(place) {
  const target = inView(focusables)[place.focus];
  if (target instanceof HTMLElement || target instanceof SVGElement) target.focus({ preventScroll: true });
}

/** Keeps the place up to date, since a page cannot write to an entry that Back has already left. */
export function watchPlace() {
  history.scrollRestoration = "manual";
  let timer = 0;
  for (const type of ["scroll", "focusin", "toggle"]) {
    // Browsers refuse a page that writes to the history many times a second.
    const rememberSoon = () => {
      clearTimeout(timer);
      timer = setTimeout(rememberPlace, 150);
    };
    addEventListener(type, rememberSoon, { capture: true });
  }
  addEventListener("beforeunload", rememberPlace);
}
