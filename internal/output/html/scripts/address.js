// The address holds what the page shows: #view?name=value&...
import { rememberPlace } from "./place.js";

/** @typedef {Record<string, string | number | null>} Changes new values of parameters; null removes one */

/** @param {string} hash */
export function readAddress(hash = location.hash) {
  const [view, ...query] = hash.slice(1).split("?");
  return { view, params: new URLSearchParams(query.join("?")) };
}

/**
 * Returns an address with some of its parameters changed.
 * @param {Changes} changes
 * @param {string} hash
 */
export function addressWith(changes, hash = location.hash) {
  const { view, params } = readAddress(hash);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") params.delete(name);
    else params.set(name, String(value));
  }
  return params.size > 0 ? `#${view}?${params}` : `#${view}`;
}

/**
 * Goes to an address, and has the page draw it. The browser's own navigation would move the focus.
 * @param {string} hash
 * @param {"push" | "replace"} entry whether Back should undo it
 * @param {import("./place.js").Place} [place] where to put the reader there
 */
export function goTo(hash, entry, place) {
  const state = place ? { place } : null;
  if (entry === "push" && hash !== location.hash) {
    rememberPlace();
    history.pushState(state, "", hash);
  } else {
    history.replaceState(state, "", hash);
  }
  dispatchEvent(new PopStateEvent("popstate", { state }));
}

/**
 * Changes parameters of the current view.
 * @param {Changes} changes
 * @param {"push" | "replace"} entry
 */
export function changeAddress(changes, entry = "replace") {
  goTo(addressWith(changes), entry);
}

/**
 * @param {string} file
 * @param {number} line
 * @param {string} [measure]
 */
export function lineAddress(file, line, measure) {
  return addressWith({ file, line, measure: measure ?? null }, "#source");
}

/**
 * Makes a view's controls write to the address. A control's data-resets names
 * the parameters that mean nothing once it has changed.
 * @param {HTMLElement} view
 */
export function bindControls(view) {
  view.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
    const resets = (target.dataset.resets?.split(" ") ?? []).map((name) => [name, null]);
    const isSwitch = target instanceof HTMLInputElement && target.type === "checkbox";
    const value = isSwitch ? Number(target.checked) : target.value;
    // Back undoes a choice, with all that it reset, but not each letter of a search.
    changeAddress(
      { ...Object.fromEntries(resets), [target.name]: value },
      target.type === "search" ? "replace" : "push",
    );
  });
}

/**
 * Sets a view's switches and search boxes from the address, and the reverse for those that it omits.
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 */
export function syncControls(view, params) {
  for (const input of view.querySelectorAll("input")) {
    if (input.type === "checkbox") {
      if (!params.has(input.name)) params.set(input.name, input.defaultChecked ? "1" : "0");
      input.checked = params.get(input.name) === "1";
    } else if (input.value !== (params.get(input.name) ?? "")) {
      input.value = params.get(input.name) ?? "";
    }
  }
}
