// Weighted stacks merged into frames. A frame's children are found only once it is wide enough to see.

const ROOT_LEVEL = { name: "all", kind: "label" };

export class Frame {
  /** Each of `stacks` has a path of levels, a weight and a baseline. */
  constructor(stacks, inverted, level = ROOT_LEVEL, parent = null) {
    Object.assign(this, { stacks, inverted, level, parent, weight: 0, baseline: 0, self: 0 });
    this.depth = parent ? parent.depth + 1 : 0;
    for (const { path, weight, baseline } of stacks) {
      this.weight += weight;
      this.baseline += baseline;
      if (inverted ? this.depth === 1 : path.length === this.depth) this.self += weight;
    }
  }

  /** In the order of their names; the heaviest first among the leaves of an inverted graph. */
  get children() {
    if (this.found) return this.found;
    const groups = new Map();
    for (const stack of this.stacks) {
      const level = stack.path[this.inverted ? stack.path.length - 1 - this.depth : this.depth];
      if (groups.has(level)) groups.get(level).push(stack);
      else if (level) groups.set(level, [stack]);
    }
    const byName = (a, b) => (a.level.name > b.level.name) - (a.level.name < b.level.name);
    this.found = Array.from(groups, ([level, own]) => new Frame(own, this.inverted, level, this));
    return this.found.sort(this.inverted ? (a, b) => b.weight - a.weight || byName(a, b) : byName);
  }

  /** The weight of the stacks that have any of these levels, each counted once. */
  weightWith(levels, measure) {
    const has = (stack) => stack.path.some((level) => levels.has(level));
    return this.stacks.reduce((sum, stack) => sum + (has(stack) ? stack[measure] : 0), 0);
  }
}

/** The levels whose names match a regular expression, or hold the text itself. */
export function matchingLevels(levels, query) {
  let pattern = null;
  try {
    pattern = new RegExp(query, query === query.toLowerCase() ? "i" : "");
  } catch {
    // "operator[" is no regular expression, but it is part of a name.
  }
  return new Set(levels.filter(({ name }) => name.includes(query) || pattern?.test(name)));
}

/** Rows of boxes {frame, x, width}, with `zoomed` and its callers as wide as the picture. */
export function layOutFrames(zoomed, width, measure) {
  const rows = [];
  for (let frame = zoomed; frame; frame = frame.parent) rows.push([{ frame, x: 0, width }]);
  rows.reverse();
  const scale = width / zoomed[measure];
  for (;;) {
    const row = [];
    for (let { frame: parent, x } of rows.at(-1)) {
      for (const frame of parent.children) {
        const box = { frame, x, width: frame[measure] * scale };
        if (box.width >= 0.5) row.push(box);
        x += box.width;
      }
    }
    if (!row.length) return rows;
    rows.push(row);
  }
}
