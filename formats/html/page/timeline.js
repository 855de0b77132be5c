// The timeline's state, and what keys do to it. Times are nanoseconds from `origin`.
import { element, searchBox, swatch } from "./dom.js";
import { MERGED, STATES, STATE_TITLES } from "./lanes.js";
import { GUTTER, LANE_HEIGHT, RULER, TimelinePainter } from "./painter.js";
import { followPointer } from "./pointer.js";
import { Surface } from "./surface.js";
import { duration, share } from "./units.js";

const SHORTEST_VIEW = 100;
const RIGHT_MARGIN = 8;

/** Sends "select" when the selection changes, and "scope" when the range or the filter does. */
export class Timeline extends EventTarget {
  keys = {
    w: () => this.zoom(0.6),
    s: () => this.zoom(1 / 0.6),
    a: () => this.pan(-120),
    d: () => this.pan(120),
    0: () => this.show(0, this.length),
    f: () => this.frameSelection(),
    r: () => this.setRange({ ...this.view }),
    ArrowLeft: () => this.step(-1),
    ArrowRight: () => this.step(1),
    ArrowUp: () => this.changeRow(-1),
    ArrowDown: () => this.changeRow(1),
    Enter: () => this.follow(1),
    Backspace: () => this.follow(-1),
    Escape: () => (this.selected >= 0 ? this.select(-1) : this.setRange(null)),
  };

  constructor(lanes, origin, length) {
    super();
    Object.assign(this, { lanes, origin, length, selected: -1, chain: [], range: null });
    this.view = { start: 0, end: length };
    this.surface = new Surface("Timeline", this);
    this.painter = new TimelinePainter(this);
    const filter = searchBox("Filter threads", (query) => this.filter(query));
    const bar = element("div.bar", {}, element("h2.spring", {}, "Timeline"), this.legend(), filter);
    this.node = element("div.picture.timeline", {}, bar, this.surface.node);
    this.filter("");
    followPointer(this);
  }

  legend() {
    const entries = this.lanes.cpus.length
      ? STATES.map((colour, state) => swatch(colour, STATE_TITLES[state]))
      : [swatch("running", "Sample")];
    return element(
      "span.legend",
      {},
      entries,
      this.lanes.gaps.length && swatch("gap", "Events missing"),
    );
  }

  filter(query) {
    const words = query.toLowerCase().split(" ").filter(Boolean);
    const has = (lane) => (word) =>
      `${lane.name} ${lane.id} ${lane.pid}`.toLowerCase().includes(word);
    const passes = (lane) => !words.length || words.some(has(lane));
    const threads = this.lanes.threads.filter(passes);
    this.filtered = words.length ? threads : null;
    this.rows = [...this.lanes.cpus, ...threads];
    this.rowOf = new Map(this.rows.map((lane, row) => [lane, row]));
    this.surface.setExtent(RULER + this.rows.length * LANE_HEIGHT + 4);
    this.surface.redraw();
    this.dispatchEvent(new Event("scope"));
  }

  /** The time that a pixel stands for. */
  get pixel() {
    return (
      (this.view.end - this.view.start) / Math.max(1, this.surface.width - GUTTER - RIGHT_MARGIN)
    );
  }

  xOf(time) {
    return GUTTER + (time - this.view.start) / this.pixel;
  }

  timeAt(x) {
    return this.view.start + (x - GUTTER) * this.pixel;
  }

  /** The middle of a lane's row; NaN if it has none. */
  yOf(lane) {
    return RULER + (this.rowOf.get(lane) + 0.5) * LANE_HEIGHT - this.surface.top + 2;
  }

  sliceAt({ x, y }) {
    const lane = this.rows[Math.floor((y + this.surface.top - RULER - 2) / LANE_HEIGHT)];
    return lane && x >= GUTTER && y > RULER
      ? this.lanes.near(lane, this.timeAt(x), 3 * this.pixel)
      : -1;
  }

  /** The thread that a slice belongs to; in a CPU's lane, the one that ran. */
  threadOf(slice) {
    const lane = this.lanes.laneOf(slice);
    return lane.kind === "cpu" ? this.lanes.all[this.lanes.slices.other[slice]] : lane;
  }

  describe(point) {
    const slice = this.sliceAt(point);
    this.surface.canvas.style.cursor = point.y <= RULER ? "col-resize" : slice < 0 ? "" : "pointer";
    if (slice < 0) return null;
    const { kind, duration: length } = this.lanes.slices;
    const part = (state) => this.lanes.timeIn(state, slice, slice + 1);
    const parts = STATES.map(
      (name, state) => part(state) && `${share(part(state), length[slice])} ${name}`,
    );
    return [
      (this.threadOf(slice) ?? this.lanes.laneOf(slice)).name,
      `${STATE_TITLES[kind[slice]]} · ${duration(length[slice])}`,
      ...(kind[slice] === MERGED ? parts : []),
    ];
  }

  show(start, end) {
    const span = Math.min(Math.max(end - start, SHORTEST_VIEW), this.length);
    const left = Math.min(Math.max((start + end - span) / 2, 0), this.length - span);
    this.view = { start: left, end: left + span };
    this.surface.redraw();
  }

  pan(pixels) {
    this.show(this.view.start + pixels * this.pixel, this.view.end + pixels * this.pixel);
  }

  /** By default around the selected slice's end, where the switch is, if that is in view. */
  zoom(factor, around = this.lanes.end(this.selected)) {
    const { start, end } = this.view;
    const fixed = around >= start && around <= end ? around : (start + end) / 2;
    const scale = Math.max(factor, SHORTEST_VIEW / (end - start));
    this.show(fixed - (fixed - start) * scale, fixed + (end - fixed) * scale);
  }

  frameSelection() {
    const slice = {
      start: this.lanes.slices.start[this.selected],
      end: this.lanes.end(this.selected),
    };
    const { start, end } = this.selected >= 0 ? slice : (this.range ?? this.view);
    this.show(start - (end - start) / 2, end + (end - start) / 2);
  }

  setRange(range) {
    this.range = range;
    this.surface.redraw();
    this.dispatchEvent(new Event("scope"));
  }

  /** A slice of the chain on show leaves the chain as it is. */
  select(slice) {
    this.selected = slice;
    if (!this.chain.includes(slice) || slice === this.chain.at(-1)) this.extendChain(slice);
    this.thread = slice >= 0 ? this.threadOf(slice) : null;
    this.surface.redraw();
    this.dispatchEvent(new Event("select"));
  }

  extendChain(slice) {
    const before = this.chain.includes(slice) ? this.chain.slice(0, -1) : [];
    this.chain = [...before, ...this.lanes.chain(slice).filter((link) => !before.includes(link))];
  }

  /** Selects a slice and brings it into view. */
  visit(slice) {
    this.select(slice);
    const top = this.rowOf.get(this.lanes.laneOf(slice)) * LANE_HEIGHT;
    if (top >= 0) this.surface.reveal(top, top + RULER + LANE_HEIGHT + 4);
    const { start, end } = this.view;
    const [from, to] = [this.lanes.slices.start[slice], this.lanes.end(slice)];
    if (to < start || from > end) this.pan(((from + to) / 2 - (start + end) / 2) / this.pixel);
  }

  follow(step) {
    const link = this.chain[this.chain.indexOf(this.selected) + step];
    if (link !== undefined) this.visit(link);
  }

  step(way) {
    if (this.selected < 0) return this.changeRow(1);
    const { first, limit } = this.lanes.laneOf(this.selected);
    this.visit(Math.min(Math.max(this.selected + way, first), limit - 1));
  }

  changeRow(way) {
    const { selected, lanes, view } = this;
    const from = Math.max(view.start, lanes.slices.start[selected] ?? view.start);
    const to = Math.min(view.end, selected < 0 ? view.end : lanes.end(selected));
    let row = selected < 0 ? -way : (this.rowOf.get(lanes.laneOf(selected)) ?? -way);
    while (this.rows[(row += way)]) {
      const slice = lanes.near(this.rows[row], (from + to) / 2, view.end - view.start);
      if (slice >= 0) return this.visit(slice);
    }
  }

  draw() {
    this.painter.draw();
  }
}
