// What the flame graph and the call graph share: the choice of a profile, and search.
import { lineAddress } from "./address.js";
import { choose, part } from "./dom.js";

/** @import { Data, SampleType, Source } from "./data.js" */

/**
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {Data} data
 */
export function chooseProfile(view, params, data) {
  const profile = data.profiles[choose(view, params, "profile", data.profiles)];
  const type = profile.types[choose(view, params, "type", profile.types)];
  part(view, "label:has([name=fold])").hidden = !type.folded;
  part(view, ".legend.plain").hidden = type.diff;
  part(view, ".legend.diff").hidden = !type.diff;
  return { type, drawings: (params.get("fold") === "1" && type.folded) || type.all };
}

/**
 * Returns the address of a line with the costs of a graph's own samples. A difference has
 * a measure for each side, and gets the first in which the line has a cost.
 * @param {SampleType} type
 * @param {Source} source
 * @param {number} line
 * @param {Data} data
 */
export function sampledLineAddress({ measures }, source, line, data) {
  const atLine = source.costs.filter((cost) => cost.line === line).map((cost) => data.measures[cost.measure]);
  return lineAddress(source.name, line, measures.find((measure) => atLine.includes(measure)) ?? measures[0]);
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
