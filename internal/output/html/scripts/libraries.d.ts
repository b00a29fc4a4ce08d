// The globals that the embedded libraries define.
/// <reference types="d3-transition" />

type FrameBox = import("d3-hierarchy").HierarchyRectangularNode<import("./flametree.js").Frame>;

/** The part of d3-flame-graph that the page uses; the package ships no types. */
interface FlameChart {
  (selection: unknown): void;
  width(pixels: number): FlameChart;
  cellHeight(pixels: number): FlameChart;
  minFrameSize(pixels: number): FlameChart;
  transitionDuration(milliseconds: number): FlameChart;
  inverted(rootOnTop: boolean): FlameChart;
  resetHeightOnZoom(reset: boolean): FlameChart;
  setLabelHandler(label: (box: FrameBox) => string): FlameChart;
  setColorMapper(color: (box: FrameBox) => string): FlameChart;
  onClick(handler: (box: FrameBox) => void): FlameChart;
  onHover(handler: (box: FrameBox) => void): FlameChart;
  zoomTo(box: FrameBox): void;
}

declare const flamegraph: { default(): FlameChart };
declare const d3: typeof import("d3-selection");
