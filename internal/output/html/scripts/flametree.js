// A flame graph's frames: their tree, colours and descriptions.
import { quantity, signed } from "./format.js";

/** @import { Data, Func, SampleType, Source, Tree } from "./data.js" */

/**
 * @typedef {object} Frame
 * @property {number} index its place in the tree's columns
 * @property {Func} func
 * @property {string} name what is written on it
 * @property {number} value its width: in a difference, before plus after
 * @property {number} after
 * @property {number | undefined} before
 * @property {Source | undefined} source the file of the user's line that it is charged to
 * @property {number} line
 * @property {Frame[]} children
 */

/**
 * @param {Tree} tree
 * @param {Data} data
 */
export function buildFrames(tree, data) {
  /** @type {Frame[]} */
  const path = [];
  for (const [index, depth] of tree.depth.entries()) {
    const func = data.funcs[tree.func[index]];
    const [after, before] = [tree.value[index], tree.base?.[index]];
    const place = { source: data.sources[tree.file[index]], line: tree.line[index] };
    path[depth] = {
      index,
      func,
      name: func.short,
      value: after + (before ?? 0),
      after,
      before,
      ...place,
      children: [],
    };
    path[depth - 1]?.children.push(path[depth]);
  }
  return path[0];
}

/** @param {Frame} frame */
export function frameColor(frame) {
  if (frame.before === undefined) return `var(--frame-${frame.func.kind})`;
  const change = (frame.after - frame.before) / (Math.max(frame.after, frame.before) || 1);
  const tint = change > 0 ? "more" : "less";
  return `color-mix(in oklab, var(--frame-${tint}) ${Math.round(Math.abs(change) * 100)}%, var(--frame-runtime))`;
}

/**
 * @param {Frame} frame
 * @param {Frame} root
 * @param {SampleType} type
 */
export function frameCost({ after, before }, root, { unit, delta }) {
  if (delta) return signed(after - (before ?? 0), unit);
  if (before === undefined) return `${quantity(after, unit)}, ${quantity(after / root.after, "share")} of all`;
  return `${quantity(before, unit)} → ${quantity(after, unit)} (${signed(after - before, unit)})`;
}

/**
 * Sums the widths of the frames that match, counting none twice.
 * @param {Frame} frame
 * @param {(frame: Frame) => boolean} matches
 * @returns {number}
 */
export function matchedWidth(frame, matches) {
  return matches(frame) ? frame.value : frame.children.reduce((sum, child) => sum + matchedWidth(child, matches), 0);
}
