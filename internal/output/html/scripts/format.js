// Numbers for axes and frames, which depend on the zoom. All others come ready from Go.

/**
 * @param {number} value
 * @param {string} unit as in the report: sec/op, B, allocs/op; or "ratio" or "share"
 * @param {number} digits
 * @returns {string}
 */
export function quantity(value, unit, digits = 3) {
  if (unit === "ratio") return signed(value - 1, "share", digits);
  if (value < 0) return `−${quantity(-value, unit, digits)}`;
  /** @param {number} number */
  const round = (number) =>
    number.toLocaleString(
      "en-US",
      number >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits },
    );
  /** @type {(start: number, step: number, suffixes: string[]) => string} */
  const scale = (start, step, [suffix, ...larger]) =>
    start >= 999.5 && larger.length > 0 ? scale(start / step, step, larger) : round(start) + suffix;

  const measured = unit.split("/")[0].split("-").at(-1);
  if (unit === "share") return `${round(Number((value * 100).toFixed(4)))}%`;
  if (measured === "sec") return value === 0 ? "0" : scale(value * 1e9, 1000, ["ns", "µs", "ms", "s"]);
  if (measured === "B") return scale(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
  return round(value);
}

/**
 * @param {number} value
 * @param {string} unit
 * @param {number} digits
 */
export function signed(value, unit, digits = 3) {
  return (value > 1e-12 ? "+" : "") + quantity(value, unit, digits);
}

/**
 * Writes an axis's ticks with enough digits to tell them apart.
 * @param {number[]} values
 * @param {string} unit
 */
export function tickLabels(values, unit) {
  for (let digits = 3; ; digits++) {
    const labels = values.map((value) => quantity(value, unit, digits));
    if (digits === 8 || new Set(labels).size === labels.length) return labels;
  }
}
