// Draws the timeline. Where slices outnumber the pixels, a column shows each state's share of time.
import { BLOCKED, MERGED, RUNNING, SLEEPING, STATES, WAITING, bisect } from "./lanes.js";
import { duration, timestamp } from "./units.js";

export const [GUTTER, RULER, LANE_HEIGHT] = [190, 26, 22];
const [BAR, THIN_BAR] = [16, 6];
const FEWEST_IN_CROWD = 50;

export class TimelinePainter {
  constructor(timeline) {
    this.timeline = timeline;
    this.surface = timeline.surface;
    this.lanes = timeline.lanes;
    this.slices = timeline.lanes.slices;
  }

  /** The left edge and width of a span of time, cut to a little more than the picture. */
  place(start, end, least = 1) {
    const left = Math.max(Math.round(this.timeline.xOf(start)), GUTTER - 3);
    const right = Math.min(Math.round(this.timeline.xOf(end)), this.surface.width + 3);
    return [left, right < left ? 0 : Math.max(right - left, least)];
  }

  /** Slices from `first` up to `limit` as one block, with their states stacked. */
  shares(first, limit, y) {
    const [start, end] = [this.slices.start[first], this.lanes.end(limit - 1)];
    const [x, width] = this.place(start, end);
    if (this.lanes.timeIn(SLEEPING, first, limit))
      this.surface.box("sleeping", x, y - THIN_BAR / 2, width, THIN_BAR);
    let bottom = y + BAR / 2;
    for (const state of [RUNNING, WAITING, BLOCKED]) {
      const time = this.lanes.timeIn(state, first, limit);
      if (!time) continue;
      const height = Math.max(1, (BAR * time) / (end - start));
      this.surface.box(STATES[state], x, (bottom -= height), width, height);
    }
  }

  slice(lane, slice, y) {
    const { kind, start, other } = this.slices;
    const [x, width] = this.place(start[slice], this.lanes.end(slice));
    if (kind[slice] === MERGED) {
      this.shares(slice, slice + 1, y);
    } else if (lane.kind === "cpu") {
      const thread = this.lanes.all[other[slice]];
      const colour = thread === this.timeline.thread ? "accent" : "running";
      this.surface.box(colour, x, y - BAR / 2, width > 3 ? width - 1 : width, BAR);
      this.surface.text("on-running", thread.name, x + 6, y, width - 10);
    } else {
      const height = kind[slice] === SLEEPING ? THIN_BAR : BAR;
      this.surface.box(STATES[kind[slice]], x, y - height / 2, width, height);
    }
  }

  isCrowded(first, limit) {
    if (limit - first < FEWEST_IN_CROWD) return false;
    const [, width] = this.place(this.slices.start[first], this.lanes.end(limit - 1));
    return limit - first > width / 2;
  }

  crowd(lane, first, limit, y) {
    const pixel = this.timeline.pixel;
    for (let slice = first, next; slice < limit; slice = next) {
      const edge = this.slices.start[slice] + 2 * pixel;
      next = Math.max(
        slice + 1,
        bisect(slice, limit, (i) => this.lanes.end(i) > edge),
      );
      if (this.slices.duration[slice] > 2 * pixel) this.slice(lane, slice, y);
      else this.shares(slice, next, y);
    }
  }

  /** The range of a lane's slices that are in view. */
  visible(lane) {
    const { start, end } = this.timeline.view;
    const first = this.lanes.after(lane, start);
    return [first, bisect(first, lane.limit, (i) => this.slices.start[i] > end)];
  }

  samples({ samples }, y) {
    const { view, pixel } = this.timeline;
    const from = (time) => bisect(0, samples.length, (i) => samples[i] > time);
    for (let i = from(view.start - 1); samples[i] <= view.end; i = from(samples[i] + pixel))
      this.surface.box("running", Math.round(this.timeline.xOf(samples[i])), y - BAR / 2, 1, BAR);
  }

  gaps(lane, top, height) {
    const [first, limit] = this.visible(lane);
    for (let gap = first; gap < limit;) {
      const [x, width] = this.place(this.slices.start[gap], this.lanes.end(gap), 2);
      this.surface.box("gap", x, top, width, height, height > 3 ? 0.3 : 1);
      gap = Math.max(gap + 1, this.lanes.after(lane, this.timeline.timeAt(x + width)));
    }
  }

  lane(lane, y) {
    const [first, limit] = this.visible(lane);
    if (lane.first === lane.limit) {
      this.samples(lane, y);
    } else if (this.isCrowded(first, limit)) {
      this.crowd(lane, first, limit, y);
    } else {
      // Sleeps go first, so that they hide no slice that is narrower than a pixel.
      const asleep = (slice) => this.slices.kind[slice] === SLEEPING;
      for (let i = first; i < limit; i++) if (asleep(i)) this.slice(lane, i, y);
      for (let i = first; i < limit; i++) if (!asleep(i)) this.slice(lane, i, y);
    }
    for (const gaps of lane.kind === "cpu" ? this.lanes.gaps : [])
      if (gaps.id === lane.id || Number.isNaN(gaps.id))
        this.gaps(gaps, y - LANE_HEIGHT / 2, LANE_HEIGHT);
  }

  label(lane, y, inChain) {
    const { surface } = this;
    const id = lane.kind === "thread" ? String(lane.id) : "";
    const idWidth = surface.pen.measureText(id).width;
    surface.text(inChain ? "accent" : "text", lane.name, 16, y, GUTTER - idWidth - 36);
    surface.text("muted", id, GUTTER - 12 - idWidth, y, GUTTER);
  }

  arrow(x, from, to) {
    const { pen } = this.surface;
    const way = Math.sign(to - from);
    const tip = to - (way * BAR) / 2;
    pen.strokeStyle = pen.fillStyle = this.surface.colour("text");
    pen.lineWidth = 1.25;
    pen.stroke(new Path2D(`M${x} ${from}V${tip - 5 * way}`));
    pen.fill(new Path2D(`M${x} ${tip}l-4 ${-7 * way}h8z`));
    pen.fill(new Path2D(`M${x - 2.5} ${from}a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0 -5 0`));
  }

  chain() {
    const { timeline, lanes, surface } = this;
    for (const slice of timeline.chain) {
      const [x, width] = this.place(this.slices.start[slice], lanes.end(slice), 2);
      const y = timeline.yOf(lanes.laneOf(slice));
      const box = [x, y - BAR / 2, width, BAR];
      if (width && lanes.isSleep(slice))
        surface.box("accent", ...box, slice === timeline.selected ? 0.3 : 0.14);
      if (width && slice === timeline.selected) surface.outline("accent", ...box);
    }
    for (const slice of timeline.chain) {
      const wakeup = lanes.wakeup(slice);
      const [from, to] = [timeline.yOf(wakeup?.lane), timeline.yOf(lanes.laneOf(slice))];
      if (from - to) this.arrow(timeline.xOf(wakeup.time), from, to);
    }
  }

  /** Round times, 110 pixels or more apart, as the recording's own clock has them. */
  ticks() {
    const { view, pixel, origin } = this.timeline;
    const decade = 10 ** Math.max(0, Math.floor(Math.log10(110 * pixel)));
    const step = decade * [1, 2, 5, 10].find((factor) => decade * factor >= 110 * pixel);
    const decimals = Math.max(0, 9 - Math.floor(Math.log10(step)));
    const phase = Number(origin % BigInt(step));
    const ticks = [];
    for (
      let time = Math.ceil((view.start + phase) / step) * step - phase;
      time < view.end;
      time += step
    )
      ticks.push([Math.round(this.timeline.xOf(time)), timestamp(origin + BigInt(time), decimals)]);
    return ticks;
  }

  ruler(ticks) {
    const { surface, timeline } = this;
    surface.box("page", 0, 0, surface.width, RULER);
    for (const y of [0, RULER - 1]) surface.box("line", 0, y, surface.width, 1);
    for (const [x, text] of ticks) {
      surface.box("line", x, 0, 1, RULER);
      if (x + 85 < surface.width) surface.text("muted", `${text} s`, x + 5, RULER / 2, 150);
    }
    for (const lane of this.lanes.gaps) this.gaps(lane, RULER - 3, 3);
    const span = `${duration(Math.round(timeline.view.end - timeline.view.start))} in view`;
    surface.box("page", 0, 1, GUTTER, RULER - 2);
    surface.text("muted", span, 16, RULER / 2, GUTTER);
  }

  range({ start, end }) {
    const { surface } = this;
    const [x, width] = this.place(start, end);
    const left = Math.max(x, GUTTER);
    if (x + width <= left) return;
    surface.box("accent", left, 0, x + width - left, surface.height, 0.06);
    surface.box("accent", left, 0, x + width - left, RULER, 0.18);
    for (const edge of [x, x + width])
      if (edge >= GUTTER) surface.box("accent", edge - 0.5, 0, 1, surface.height, 0.7);
  }

  draw() {
    const { surface, timeline } = this;
    const ticks = this.ticks();
    const top = Math.floor(surface.top / LANE_HEIGHT);
    const rows = timeline.rows.slice(top, top + Math.ceil(surface.height / LANE_HEIGHT));
    const chained = new Set(timeline.chain.map((slice) => this.lanes.laneOf(slice)));
    for (const [x] of ticks) surface.box("line", x, 0, 1, surface.height, 0.55);
    for (const lane of rows) this.lane(lane, timeline.yOf(lane));
    this.chain();
    surface.box("surface", 0, 0, GUTTER, surface.height);
    for (const lane of rows) {
      const y = timeline.yOf(lane);
      this.label(lane, y, chained.has(lane));
      if (lane === this.lanes.cpus.at(-1))
        surface.box("line", 0, y + LANE_HEIGHT / 2, surface.width, 1);
    }
    this.ruler(ticks);
    if (timeline.range) this.range(timeline.range);
  }
}
