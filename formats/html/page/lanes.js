// The timeline's data, as plugins/view/lanes.h lays it out. A slice is an index into its columns.

export const [RUNNING, WAITING, SLEEPING, BLOCKED, MERGED] = [0, 1, 2, 3, 4];
export const [OPEN, PREEMPTED, BY_INTERRUPT, PROBABLE] = [1, 2, 4, 8];
export const STATES = ["running", "waiting", "sleeping", "blocked"];
export const STATE_TITLES = ["Running", "Waiting for a CPU", "Sleeping", "Blocked", "Merged"];
const LANE_KINDS = ["thread", "cpu", "gaps"];

/** The first index in [low, high) that passes a test which, once true, stays so; else `high`. */
export function bisect(low, high, passes) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** For each state, the time spent in it by all slices before each index. */
function runningTotals(slices) {
  return STATES.map((name, state) => {
    const totals = new Float64Array(slices.count + 1);
    const { kind, duration, [name]: merged } = slices;
    for (let i = 0; i < slices.count; i++)
      totals[i + 1] = totals[i] + (kind[i] === state ? duration[i] : merged[i] || 0);
    return totals;
  });
}

export class Lanes {
  constructor(table, slices, samples, tree) {
    this.slices = slices;
    this.totals = runningTotals(slices);
    let next = 0;
    this.all = Array.from({ length: table.count }, (_, i) => {
      const kind = LANE_KINDS[table.kind[i]];
      const name =
        kind === "cpu" ? `CPU ${table.id[i]}` : (tree.name(table.comm[i]) ?? "[unknown]");
      const [id, pid, first] = [table.id[i], table.pid[i], next];
      next += table.slices[i];
      return { kind, name, id, pid, first, limit: next, samples: [] };
    });
    for (let i = 0; i < samples.count; i++) this.all[samples.lane[i]].samples.push(samples.time[i]);
    this.cpus = this.all.filter(({ kind }) => kind === "cpu").sort((a, b) => a.id - b.id);
    this.gaps = this.all.filter(({ kind }) => kind === "gaps");
    this.threads = this.busiestFirst();
  }

  /** The threads of a process stay together. */
  busiestFirst() {
    const shown = (lane) => lane.id > 0 && (lane.limit > lane.first || lane.samples.length);
    const threads = this.all.filter((lane) => lane.kind === "thread" && shown(lane));
    const process = (lane) => lane.pid || lane.id;
    const work = new Map();
    for (const lane of threads) {
      const own = this.timeIn(RUNNING, lane.first, lane.limit) || lane.samples.length;
      work.set(process(lane), (work.get(process(lane)) ?? 0) + own);
    }
    const busier = (a, b) => work.get(process(b)) - work.get(process(a));
    return threads.sort((a, b) => busier(a, b) || process(a) - process(b) || a.id - b.id);
  }

  timeIn(state, first, limit) {
    return this.totals[state][limit] - this.totals[state][first];
  }

  end(slice) {
    return this.slices.start[slice] + this.slices.duration[slice];
  }

  laneOf(slice) {
    return this.all[bisect(0, this.all.length, (i) => this.all[i].limit > slice)];
  }

  /** The lane's first slice that ends after `time`, or else its limit. */
  after(lane, time) {
    return bisect(lane.first, lane.limit, (slice) => this.end(slice) > time);
  }

  /** The slice at `time`, or else the nearest within `slack`; -1 if there is none. */
  near(lane, time, slack) {
    const distance = (slice) => Math.max(this.slices.start[slice] - time, time - this.end(slice));
    const next = this.after(lane, time);
    const close = [next, next - 1].filter(
      (slice) => slice >= lane.first && slice < lane.limit && distance(slice) <= slack,
    );
    return close.sort((a, b) => distance(a) - distance(b))[0] ?? -1;
  }

  isSleep(slice) {
    return this.slices.kind[slice] === SLEEPING || this.slices.kind[slice] === BLOCKED;
  }

  /** The slice that tells how this one came about: for a wait, the sleep or run that it ended. */
  origin(slice) {
    const { kind, start } = this.slices;
    const follows = slice > this.laneOf(slice).first && this.end(slice - 1) === start[slice];
    return kind[slice] === WAITING && follows && kind[slice - 1] !== MERGED ? slice - 1 : slice;
  }

  /** {lane, time, slice} of the wakeup that ends a sleep or begins a wait; null for other slices. */
  wakeup(slice) {
    const sleep = this.origin(slice);
    if (this.isSleep(sleep))
      return { lane: this.all[this.slices.other[sleep]], time: this.end(sleep), slice: sleep };
    if (this.slices.kind[slice] !== WAITING || this.slices.flags[slice] & PREEMPTED) return null;
    return { lane: this.all[this.slices.other[slice]], time: this.slices.start[slice], slice };
  }

  /** The waker's own last sleep while this slice lasted, or else what it did as it woke; or -1. */
  behind(slice) {
    const wakeup = this.wakeup(slice);
    if (!wakeup?.lane) return -1;
    const since = this.slices.start[wakeup.slice];
    const last = this.after(wakeup.lane, wakeup.time) - 1;
    for (let i = last; i >= wakeup.lane.first && this.end(i) > since; i--) {
      if (this.isSleep(i)) return i;
      if (this.slices.kind[i] === MERGED) break;
    }
    return this.near(wakeup.lane, wakeup.time, 0);
  }

  /** The slice, the one behind it, and so on. */
  chain(slice, most = 24) {
    const chain = [];
    for (; slice >= 0 && chain.length < most && !chain.includes(slice); slice = this.behind(slice))
      chain.push(slice);
    return chain;
  }

  /** The longest finished slices that pass a test, one for each thread at most. */
  longest(count, passes) {
    const { duration, flags } = this.slices;
    const best = this.threads.map(({ first, limit }) => {
      let found = -1;
      for (let i = first; i < limit; i++)
        if (!(flags[i] & OPEN) && duration[i] > (duration[found] ?? 0) && passes(i)) found = i;
      return found;
    });
    return best
      .filter((slice) => slice >= 0)
      .sort((a, b) => duration[b] - duration[a])
      .slice(0, count);
  }
}
