// A flame graph, with its root at the top: zoom, search, inversion and differential colours.
import { element, fill, searchBox, showTooltip, swatch } from "./dom.js";
import { Frame, layOutFrames, matchingLevels } from "./frames.js";
import { Surface } from "./surface.js";
import { amount, share } from "./units.js";

const FRAME_HEIGHT = 19;
const FRAME_KINDS = { user: "User", kernel: "Kernel", jit: "JIT", inline: "Inlined" };

/** A steady shade for each name, so that neighbours of one kind can be told apart. */
function shadeOf(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 1009;
  return 0.72 + 0.04 * (hash % 8);
}

export class FlameGraph {
  keys = {
    ArrowLeft: () => this.moveAlong(-1),
    ArrowRight: () => this.moveAlong(1),
    ArrowUp: () => this.moveTo(this.cursor?.parent),
    ArrowDown: () => this.moveDown(),
    Enter: () => this.zoom(this.cursor ?? this.root),
    Escape: () => this.zoom(this.root),
    i: () => this.invert(),
  };

  /** `heading` starts the bar above the picture. */
  constructor(tree, heading, differential = false) {
    Object.assign(this, { tree, differential, inverted: false, measure: "weight", rows: [] });
    this.surface = new Surface("Flame graph", this);
    this.status = element("span.muted.spring", { role: "status" });
    this.legend = element("span.legend");
    this.inverter = element("button", { "aria-pressed": false, onclick: this.keys.i }, "Invert");
    this.reset = element("button", { onclick: this.keys.Escape }, "Reset zoom");
    const before = { "aria-pressed": false, onclick: (event) => this.swapWidths(event.target) };
    const controls = [
      this.reset,
      differential && element("button", before, "Widths from before"),
      this.inverter,
      searchBox("Search frames", (query) => this.search(query)),
    ];
    const bar = element("div.bar", {}, heading, this.status, this.legend, controls);
    this.node = element("div.picture.flame", {}, bar, this.surface.node);
    this.surface.canvas.addEventListener("click", (event) => {
      const frame = this.frameAt(this.surface.point(event));
      if (frame) this.zoom(frame);
    });
  }

  /** `noun` follows an amount that has no unit. */
  show(stacks, unit, noun = "") {
    Object.assign(this, { stacks, unit, noun, cursor: null });
    this.root = new Frame(stacks, this.inverted);
    this.showLegend();
    this.zoom(this.root);
  }

  showLegend() {
    const used = (kind) =>
      this.stacks.some(({ path }) => path.some((level) => level.kind === kind));
    const entries = this.differential
      ? Object.entries({ grew: "Grew", same: "Same", shrank: "Shrank" })
      : Object.entries(FRAME_KINDS).filter(([kind]) => used(kind));
    fill(
      this.legend,
      entries.map(([colour, text]) => swatch(colour, text)),
    );
  }

  invert() {
    this.inverted = !this.inverted;
    this.inverter.setAttribute("aria-pressed", this.inverted);
    this.show(this.stacks, this.unit, this.noun);
  }

  swapWidths(button) {
    this.measure = this.measure === "weight" ? "baseline" : "weight";
    button.setAttribute("aria-pressed", this.measure === "baseline");
    this.zoom(this.root);
  }

  zoom(frame) {
    this.zoomed = frame;
    this.reset.hidden = frame === this.root;
    this.refresh();
  }

  search(query) {
    this.matches = query ? matchingLevels(this.tree.levels, query) : null;
    this.refresh();
  }

  spell(weight) {
    return `${amount(weight, this.unit)} ${this.unit ? "" : this.noun}`.trim();
  }

  refresh() {
    const { root, zoomed, matches, measure } = this;
    const parts = [root[measure] ? this.spell(zoomed[measure]) : "Nothing here"];
    if (zoomed !== root) parts.push(`${share(zoomed[measure], root[measure])} of all`);
    if (matches) {
      const matched = share(zoomed.weightWith(matches, measure), zoomed[measure]);
      parts.push(`${matched} ${zoomed === root ? "matched" : "of it matched"}`);
    }
    this.status.textContent = parts.join(" · ");
    this.surface.redraw();
  }

  frameAt({ x, y }) {
    const row = this.rows[Math.floor((y + this.surface.top) / FRAME_HEIGHT)];
    return row?.find((box) => x >= box.x && x < box.x + box.width)?.frame;
  }

  describe(point) {
    const frame = this.frameAt(point);
    this.surface.canvas.style.cursor = frame ? "pointer" : "";
    return frame && this.linesFor(frame);
  }

  linesFor({ level, weight, baseline, self }) {
    const change = weight - baseline;
    const sign = change < 0 ? "−" : "+";
    const relative = baseline ? `${sign}${share(Math.abs(change), baseline)}` : "new";
    return [
      level.name,
      `${this.spell(weight)} · ${share(weight, this.root.weight)} of all`,
      self > 0 && `${this.spell(self)} in itself`,
      this.differential &&
        `${this.spell(baseline)} before · ${sign}${this.spell(Math.abs(change))} (${relative})`,
      FRAME_KINDS[level.kind],
    ];
  }

  boxOf(frame) {
    return this.rows[frame?.depth]?.find((box) => box.frame === frame);
  }

  moveAlong(step) {
    const row = this.rows[this.cursor?.depth] ?? [];
    this.moveTo(row[row.indexOf(this.boxOf(this.cursor)) + step]?.frame);
  }

  moveDown() {
    const from = this.cursor ?? this.zoomed;
    const below = (this.rows[from.depth + 1] ?? []).filter((box) => box.frame.parent === from);
    this.moveTo(below.sort((a, b) => b.width - a.width)[0]?.frame);
  }

  moveTo(frame) {
    this.cursor = frame ?? this.cursor ?? this.zoomed;
    const top = this.cursor.depth * FRAME_HEIGHT;
    this.surface.reveal(top, top + FRAME_HEIGHT);
    const corner = this.surface.canvas.getBoundingClientRect();
    showTooltip(this.linesFor(this.cursor), {
      clientX: corner.left + (this.boxOf(this.cursor)?.x ?? 0),
      clientY: corner.top + top - this.surface.top + 4,
    });
    this.surface.redraw();
  }

  drawBox({ frame, x, width }, y) {
    const { surface } = this;
    const { level, weight, baseline } = frame;
    const place = [x, y, width > 2 ? width - 1 : width, FRAME_HEIGHT - 1];
    const strength = frame.depth < this.zoomed.depth ? 0.45 : 1;
    if (this.matches?.has(level)) {
      surface.box("match", ...place);
    } else if (this.differential) {
      const change = (weight - baseline) / Math.max(weight, baseline);
      surface.box("same", ...place, strength);
      surface.box(change > 0 ? "grew" : "shrank", ...place, strength * Math.abs(change) ** 0.7);
    } else {
      surface.box(level.kind, ...place, strength * (this.matches ? 0.5 : shadeOf(level.name)));
    }
    surface.text("text", level.name, x + 5, y + FRAME_HEIGHT / 2 - 0.5, width - 9);
    if (frame === this.cursor) surface.outline("text", ...place);
  }

  draw() {
    const { surface, zoomed, measure } = this;
    this.rows = zoomed[measure] ? layOutFrames(zoomed, surface.width, measure) : [];
    surface.setExtent(this.rows.length * FRAME_HEIGHT);
    this.rows.forEach((row, depth) => {
      const y = depth * FRAME_HEIGHT - surface.top;
      if (y > -FRAME_HEIGHT && y < surface.height) for (const box of row) this.drawBox(box, y);
    });
  }
}
