// Shows a result of any kind.
import { card, element, factList } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { Grid, cellText, shownColumns } from "./grid.js";
import { amount } from "./units.js";

/** A result without a title has its name for one. */
export function titleOf({ title }) {
  return title.replace(/^[a-z]+$/, (word) => word[0].toUpperCase() + word.slice(1));
}

function omission(count, why) {
  return count > 0 && element("p.more", {}, `${amount(count)} ${why}`);
}

export function stacksPicture(table, tree) {
  const stacks = table.rows.map(([, node, weight, baseline]) => ({
    path: tree.path(node),
    weight: Number(weight),
    baseline: table.baseline ? Number(baseline) : 0,
  }));
  const drawable = stacks.filter(({ weight, baseline }) => weight >= 0 && baseline >= 0);
  const { unit, label } = table.columns[table.keys];
  const graph = new FlameGraph(tree, element("h2", {}, titleOf(table)), Boolean(table.baseline));
  graph.show(drawable, unit, label === "weight" ? "" : label);
  const notes = [
    omission(stacks.length - drawable.length, "stacks have negative weights, and are not drawn"),
    omission(table.leftOut, "lighter stacks were left out by --top"),
  ];
  graph.node.append(...notes.filter(Boolean));
  return graph.node;
}

function histogramFigure(caption, buckets, unit) {
  const most = buckets.reduce((peak, [, , count]) => Math.max(peak, Number(count)), 1);
  const line = ([low, high, count]) => {
    const column = element("span.column");
    column.style.width = count ? `max(2px, ${(100 * Number(count)) / most}%)` : "0";
    const bounds = [amount(low, unit), "to", amount(high, unit)];
    const labels = bounds.map((text) => element("span.muted", {}, text));
    return [...labels, element("span.count", {}, amount(count)), column];
  };
  const heading = caption && element("figcaption", {}, caption);
  return element("figure.histogram", {}, heading, buckets.map(line));
}

function histograms(table, tree) {
  const keys = shownColumns(table).filter(({ at }) => at <= table.keys);
  const spell = (cell, column) =>
    cell?.stack
      ? tree
          .path(cell.stack)
          .map(({ name }) => name)
          .join(" › ")
      : cellText(cell, column);
  const groups = new Map();
  for (const row of table.rows) {
    const caption = keys.map((column) => spell(row[column.at], column)).join(" · ");
    if (!groups.has(caption)) groups.set(caption, []);
    groups.get(caption).push(row.slice(table.keys + 1));
  }
  const { unit } = table.columns[table.keys];
  return Array.from(groups, ([caption, buckets]) => histogramFigure(caption, buckets, unit));
}

function summaries(table) {
  const fact = (row) => (column) => [column.label, cellText(row[column.at], column)];
  return table.rows.map((row) => factList(shownColumns(table).map(fact(row))));
}

function resultCard(table, tree) {
  const title = titleOf(table);
  const leftOut = omission(table.leftOut, "more were left out by --top");
  if (!table.rows.length) return card(title, element("p.note", {}, "None"));
  if (table.kind === "stacks") return element("section.card", {}, stacksPicture(table, tree));
  if (table.kind === "histogram") return card(title, histograms(table, tree), leftOut);
  if (table.summary) return card(title, summaries(table));
  const grid = new Grid(table, tree);
  const bar = element("div.bar", {}, element("h2.spring", {}, title), grid.filter);
  return element("section.card", {}, bar, grid.nodes, leftOut);
}

export function resultCards(tables, tree) {
  const shown = tables.filter((table) => table.rows.length || !table.hideEmpty);
  return shown.map((table) => resultCard(table, tree));
}

/** The counters of what was lost or is in doubt; the first counter is no fault. */
export function faultsIn(quality) {
  return quality.slice(1).filter(({ value, meaning }) => value && meaning);
}

export function qualityList(quality) {
  const faults = faultsIn(quality).map(({ value, meaning }) => [amount(value), meaning]);
  return factList([[amount(quality[0].value), "events were read"], ...faults]);
}
