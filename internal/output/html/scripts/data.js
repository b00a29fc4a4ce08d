// The data that the page carries. It mirrors the Go types in this package.

/**
 * @typedef {object} Data
 * @property {Func[]} funcs
 * @property {Profile[]} profiles
 * @property {Source[]} sources
 * @property {string[]} measures what the costs per line are costs of
 * @property {Record<string, Panel[]>} panels the charts, by view
 *
 * @typedef {{name: string, short: string, kind: "own" | "library" | "runtime" | "merged"}} Func
 * @typedef {{label: string, types: SampleType[]}} Profile
 * @typedef {{down: Tree, up: Tree, graph: string, graphNote: string}} Drawings
 *
 * @typedef {object} SampleType
 * @property {string} name as the profile has it
 * @property {string} label in plain words
 * @property {string} unit
 * @property {boolean} diff whether it has two sides
 * @property {boolean} delta whether those are gains and losses
 * @property {string[]} measures its costs by line, among Data.measures: the new side's, then the old's
 * @property {Drawings} all
 * @property {Drawings | null} folded
 *
 * @typedef {object} Tree a flame graph as columns, each parent before its children
 * @property {number[]} depth
 * @property {number[]} func an index of Data.funcs
 * @property {number[]} value
 * @property {number[] | null} base the value before, in a difference
 * @property {number[]} file an index of Data.sources, or -1
 * @property {number[]} line
 * @property {string} note what was merged
 *
 * @typedef {object} Source
 * @property {string} name
 * @property {string} label the name, with its side if it has one
 * @property {string} text
 * @property {LineCost[]} costs
 * @property {Note[]} notes
 *
 * @typedef {{line: number, measure: number, share: number, amount: string}} LineCost
 * @typedef {{line: number, layer: "finding" | "decision" | "assembly", label: string, text: string}} Note
 *
 * @typedef {object} Panel charts that belong together
 * @property {string} label
 * @property {Fact[]} facts
 * @property {Chart[]} [charts]
 * @property {boolean} zooms whether the charts share an x axis that can be zoomed
 * @property {string} note
 * @property {string} alarm what went wrong
 * @property {Table[]} [tables]
 *
 * @typedef {object} Table
 * @property {string} align a letter for each column: n for a name, r for a figure, l for words
 * @property {string[]} heading
 * @property {Cell[][]} rows
 *
 * @typedef {{text: string, address?: string}} Cell
 * @typedef {{name: string, value: string, tone?: string}} Fact
 *
 * @typedef {object} Chart
 * @property {string} title
 * @property {string} xLabel
 * @property {string} xUnit
 * @property {string} yUnit
 * @property {number[]} x
 * @property {string[] | null} ticks names that stand for the values of x
 * @property {string[] | null} labels names written beside the points
 * @property {boolean} floating whether y need not start at 0
 * @property {boolean} log whether y is logarithmic
 * @property {number} height in pixels; 0 for the usual
 * @property {Series[]} series
 *
 * @typedef {object} Series
 * @property {string} label
 * @property {"line" | "dashed" | "area" | "dots" | "rings" | "curve" | "bars" | "band"} style
 * @property {string} color the name of a colour in the style sheet
 * @property {(number | null)[]} values
 */

/**
 * Unpacks the page's data, which is JSON, gzipped, in base64.
 * @param {string} packed
 * @returns {Promise<Data>}
 */
export function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
