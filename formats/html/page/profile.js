// The flame graph under the timeline: samples or time off the CPU, in a range and for some threads.
import { element } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { duration } from "./units.js";

const ALL_TIME = { start: -Infinity, end: Infinity };

/** Sums weights by the name of a thread and a stack. */
class StackSums {
  constructor(tree) {
    Object.assign(this, { tree, byName: new Map() });
  }

  add(name, node, weight) {
    if (!this.byName.has(name)) this.byName.set(name, new Map());
    const sums = this.byName.get(name);
    sums.set(node, (sums.get(node) ?? 0) + weight);
  }

  stacks() {
    return [...this.byName].flatMap(([name, sums]) => {
      const root = this.tree.label(name);
      const stack = ([node, weight]) => ({
        path: [root, ...this.tree.path(node)],
        weight,
        baseline: 0,
      });
      return Array.from(sums, stack);
    });
  }
}

export class Profile {
  /** `timeline` is null for a recording without times. */
  constructor(recording, timeline) {
    Object.assign(this, { recording, timeline, oneThread: false });
    const { about, samples, mergedSleeps, lanes } = recording;
    const hasSleeps = [lanes.slices, mergedSleeps].some(({ stack }) =>
      stack.some((node) => node > 0),
    );
    this.sources = [
      samples.count && this.source(about.is_clock ? "On CPU" : about.event, false),
      hasSleeps && this.source("Off CPU", true),
    ].filter(Boolean);
    if (!this.sources.length) return;
    this.scope = element("button", { onclick: () => this.toggleScope() }, "This thread");
    this.span = element("button", {
      onclick: () => timeline.setRange(null),
      title: "Clear the range",
    });
    const buttons = element(
      "span.choice",
      {},
      this.sources.map(({ button }) => button),
    );
    this.graph = new FlameGraph(recording.tree, [
      element("h2", {}, "Stacks"),
      buttons,
      this.scope,
      this.span,
    ]);
    this.node = this.graph.node;
    timeline?.addEventListener("scope", () => this.refresh());
    timeline?.addEventListener("select", () =>
      this.oneThread ? this.refresh() : this.showControls(),
    );
    this.choose(this.sources[0]);
  }

  source(title, offCpu) {
    const source = {
      offCpu,
      button: element("button", { onclick: () => this.choose(source) }, title),
    };
    return source;
  }

  choose(source) {
    this.chosen = source;
    this.refresh();
  }

  toggleScope() {
    this.oneThread = !this.oneThread;
    this.refresh();
  }

  showControls() {
    const { range, thread } = this.timeline ?? {};
    for (const source of this.sources)
      source.button.setAttribute("aria-pressed", source === this.chosen);
    this.scope.hidden = !thread;
    this.scope.setAttribute("aria-pressed", this.oneThread);
    this.span.hidden = !range;
    if (range)
      this.span.textContent = `Range of ${duration(Math.round(range.end - range.start))} ×`;
  }

  /** Weights whose times were rounded count if the middle of their step is in the range. */
  addWeights(sums, { count, time, lane, comm, stack, weight }, grain, range, threads) {
    const { tree, lanes } = this.recording;
    for (let i = 0; i < count; i++) {
      const middle = time[i] + (grain - 1) / 2;
      if (middle >= range.start && middle <= range.end && threads.has(lanes.all[lane[i]]))
        sums.add(tree.name(comm[i]) ?? lanes.all[lane[i]].name, stack[i], weight[i]);
    }
  }

  addSleeps(sums, lane, range) {
    const { lanes } = this.recording;
    const { start, stack } = lanes.slices;
    for (let i = lanes.after(lane, range.start); i < lane.limit && start[i] < range.end; i++) {
      const inside = Math.min(lanes.end(i), range.end) - Math.max(start[i], range.start);
      if (lanes.isSleep(i)) sums.add(lane.name, stack[i], inside);
    }
  }

  refresh() {
    const { about, samples, mergedSleeps, lanes, tree, length } = this.recording;
    const range = this.timeline?.range;
    const thread = this.oneThread && this.timeline.thread;
    const threads = new Set(thread ? [thread] : (this.timeline?.filtered ?? lanes.all));
    const sums = new StackSums(tree);
    if (this.chosen.offCpu) {
      for (const lane of threads) this.addSleeps(sums, lane, range ?? { start: 0, end: length });
      this.addWeights(sums, mergedSleeps, about.sleep_grain, range ?? ALL_TIME, threads);
    } else {
      this.addWeights(sums, samples, about.sample_grain, range ?? ALL_TIME, threads);
    }
    this.graph.show(sums.stacks(), this.chosen.offCpu || about.is_clock ? "ns" : "", about.event);
    this.showControls();
  }
}
