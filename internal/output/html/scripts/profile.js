// What the flame graph and the call graph share: the choice of a profile, and search.
import { choose, part } from "./dom.js";

/** @import { Data } from "./data.js" */

/**
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {Data} data
 */
export function chooseProfile(view, params, data) {
  const labels = data.profiles.map(({ label }) => label);
  const profile = data.profiles[choose(view, params, "profile", labels)];
  const names = profile.types.map(({ name }) => name);
  const type = profile.types[choose(view, params, "type", names)];
  part(view, "label:has([name=fold])").hidden = !type.folded;
  part(view, ".legend.plain").hidden = type.diff;
  part(view, ".legend.diff").hidden = !type.diff;
  return { type, drawings: (params.get("fold") === "1" && type.folded) || type.all };
}

/**
 * Makes a test of function names from a search, which is plain text or a
 * regular expression. Both are tried, since "(*T).Run" is meant as text.
 * @param {string} search
 * @returns {(name: string) => boolean}
 */
export function searchTest(search) {
  /** @param {string} name */
  const contains = (name) => name.toLowerCase().includes(search.toLowerCase());
  try {
    const pattern = new RegExp(search, "i");
    return (name) => contains(name) || pattern.test(name);
  } catch {
    return contains;
  }
}
