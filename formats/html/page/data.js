// Reads the blocks of data that formats/html/html.c and packed.c write.
import { printable } from "./units.js";

const LEVEL_KINDS = ["label", "user", "kernel", "jit", "inline"];

function blocks(role) {
  const found = document.querySelectorAll(`script[data-role="${role}"]`);
  return Array.from(found, (block) => JSON.parse(block.textContent));
}

/** Every stack and label of the page. A node stands for the path of levels from the root to it. */
class StackTree {
  constructor({ levels, nodes }) {
    this.nodes = nodes;
    this.labels = new Map();
    this.levels = Array.from({ length: levels.length / 2 }, (_, i) => ({
      name: printable(levels[2 * i]),
      kind: LEVEL_KINDS[levels[2 * i + 1]],
    }));
  }

  /** The levels of a node's path, root first. An unknown node has none. */
  path(node) {
    const path = [];
    for (; node > 0; node -= this.nodes[2 * node]) path.push(this.levels[this.nodes[2 * node + 1]]);
    return path.reverse();
  }

  /** The one level for a name that is no frame, such as a thread's. */
  label(name) {
    if (!this.labels.has(name)) {
      this.labels.set(name, { name, kind: "label" });
      this.levels.push(this.labels.get(name));
    }
    return this.labels.get(name);
  }

  name(node) {
    return node > 0 ? this.levels[this.nodes[2 * node + 1]].name : null;
  }
}

function reviveRows(table) {
  for (const row of table.rows) {
    row.forEach((cell, i) => {
      if (typeof cell === "string") row[i] = printable(cell);
      else if (cell?.big) row[i] = BigInt(cell.big);
    });
  }
  return table;
}

export function readPage() {
  return {
    tables: blocks("table").map(reviveRows),
    tree: new StackTree(blocks("tree")[0]),
    quality: blocks("quality")[0].map((counter) => ({ ...counter, value: BigInt(counter.value) })),
  };
}

/** A table's rows as objects, by the names of its columns. */
export function records(table) {
  const record = (row) => table.columns.map(({ name }, i) => [name, row[i + 1]]);
  return table.rows.map((row) => Object.fromEntries(record(row)));
}

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function readVarints(bytes, count) {
  const values = new Float64Array(count);
  for (let i = 0, at = 0; i < count; i++) {
    let code = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      more = bytes[at] > 127;
      code += (bytes[at++] & 127) * scale;
    }
    values[i] = code === 0 ? NaN : code & 1 ? (code - 1) / 2 : -code / 2;
  }
  return values;
}

function accumulate(steps, time) {
  for (let i = 0; i < steps.length; i++) if (!Number.isNaN(steps[i])) steps[i] = time += steps[i];
}

/** A packed table as an array for each column. NaN is unknown, and times count from `origin`. */
export async function unpack(table, origin) {
  const columns = table.columns.map(async ({ name, unit }, i) => {
    const { first, bytes } = table.packed[i];
    const values = readVarints(await inflate(bytes), table.count);
    if (unit === "time") accumulate(values, Number(BigInt(first) - origin));
    return [name.replace(/_ns$/, ""), values];
  });
  return { count: table.count, ...Object.fromEntries(await Promise.all(columns)) };
}
