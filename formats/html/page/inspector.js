// The panel beside the timeline: the selected slice with its stacks and wakers, or where to start.
import { element, factList, fill, swatch } from "./dom.js";
import { stackList } from "./grid.js";
import { BLOCKED, MERGED, SLEEPING, STATES, STATE_TITLES, WAITING } from "./lanes.js";
import { BY_INTERRUPT, OPEN, PREEMPTED, PROBABLE } from "./lanes.js";
import { duration, timestamp } from "./units.js";

const threadName = (lane) => lane && `${lane.name} (${lane.id})`;

export class Inspector {
  constructor(timeline, tree, notice) {
    Object.assign(this, { timeline, tree, notice, lanes: timeline.lanes });
    this.slices = this.lanes.slices;
    this.node = element("aside.inspector", { "aria-label": "Selection", "aria-live": "polite" });
    timeline.addEventListener("select", () => this.show());
    this.show();
  }

  show() {
    const { selected } = this.timeline;
    fill(this.node, selected < 0 ? this.startingPoints() : this.details(selected));
  }

  section(title, content) {
    return content && element("section", {}, element("h3", {}, title), content);
  }

  length(slice) {
    return `${this.slices.flags[slice] & OPEN ? "≥ " : ""}${duration(this.slices.duration[slice])}`;
  }

  links(title, slices, frames) {
    const { timeline } = this;
    const link = (slice) => {
      const onclick = () => {
        timeline.visit(slice);
        if (frames) timeline.frameSelection();
        timeline.surface.node.focus();
      };
      const name = swatch(
        STATES[this.slices.kind[slice]] ?? "muted",
        this.lanes.laneOf(slice).name,
      );
      const attributes = { onclick, "aria-current": slice === timeline.selected };
      return element(
        "button.link",
        attributes,
        name,
        element("span.muted", {}, this.length(slice)),
      );
    };
    return this.section(title, slices.length && slices.map(link));
  }

  startingPoints() {
    const { kind, other } = this.slices;
    const list = (title, passes) => this.links(title, this.lanes.longest(5, passes), true);
    const hint =
      "Click an interval to see its stack and who ended it. Drag on the ruler to mark a range. W and S zoom; A and D pan.";
    this.lists ??= [
      list("Longest waits for a CPU", (slice) => kind[slice] === WAITING),
      list("Longest blocked", (slice) => kind[slice] === BLOCKED),
      list(
        "Longest sleeps ended by a task",
        (slice) => kind[slice] === SLEEPING && other[slice] >= 0,
      ),
    ];
    return [
      this.notice && element("p.warning", {}, this.notice),
      element("p.muted", {}, hint),
      this.lists,
    ];
  }

  waker({ lane, slice }) {
    const flags = this.slices.flags[slice];
    const cause = this.tree.name(this.slices.cause[slice]) ?? "unknown";
    if (lane) return `${threadName(lane)}${flags & PROBABLE ? ", probably" : ""}`;
    if (flags & BY_INTERRUPT) return cause === "unknown" ? "an interrupt" : `${cause} interrupt`;
    return flags & OPEN && this.lanes.isSleep(slice) ? "nothing, by the end" : cause;
  }

  /** The thread that had the CPU until this wait ended. */
  predecessor(wait) {
    const cpu = this.lanes.cpus.find(({ id }) => id === this.slices.cpu[wait]);
    const run = cpu ? this.lanes.near(cpu, this.lanes.end(wait) - 1, 0) : -1;
    return threadName(this.lanes.all[this.slices.other[run]]);
  }

  facts(slice, wakeup) {
    const { start, kind, cpu, state, flags } = this.slices;
    const thread = this.timeline.threadOf(slice);
    const part = (title, i) => [title, duration(this.lanes.timeIn(i, slice, slice + 1))];
    const facts = [
      ["Thread", threadName(thread)],
      ["Process", thread?.pid !== thread?.id && thread.pid && String(thread.pid)],
      ["Start", `${timestamp(this.timeline.origin + BigInt(start[slice]), 9)} s`],
      ["CPU", cpu[slice] >= 0 && String(cpu[slice])],
      ["State", flags[slice] & PREEMPTED ? "preempted" : this.tree.name(state[slice])],
      ["Woken by", wakeup && this.waker(wakeup)],
      ["Behind", kind[slice] === WAITING && this.predecessor(slice)],
      ...(kind[slice] === MERGED ? STATE_TITLES.slice(0, MERGED).map(part) : []),
    ];
    return factList(facts.filter(([, value]) => value));
  }

  stack(title, node) {
    return node > 0 && this.section(title, stackList(this.tree.path(node)));
  }

  details(slice) {
    const { kind, stack, waker_stack: wakerStack } = this.slices;
    const { chain } = this.timeline;
    const wakeup = this.lanes.wakeup(slice);
    return [
      element("h2", {}, `${STATE_TITLES[kind[slice]]} · ${this.length(slice)}`),
      this.facts(slice, wakeup),
      kind[slice] === MERGED && element("p.warning", {}, this.notice),
      chain.length > 1 && this.links("Chain of wakers", chain, false),
      this.stack("Stack", stack[this.lanes.origin(slice)]),
      this.stack("Waker’s stack", wakerStack[wakeup?.slice]),
    ];
  }
}
