// A table that sorts and filters, and shows more of its rows on demand.
import { element, fill, searchBox, withSwatch } from "./dom.js";
import { amount, timestamp } from "./units.js";

const FIRST_ROWS = 10;
const IDENTIFIER = /(^|_)(p?pid|tid|cpu|id|number|serial|ret)$/;

const isNumber = (cell) => typeof cell === "number" || typeof cell === "bigint";

export function stackList(path) {
  const item = ({ name, kind }) => withSwatch(element("li", { title: name }, name), kind);
  return element("ol.stack", {}, path.map(item).reverse());
}

export function cellText(cell, { name, unit }) {
  if (cell === null) return "–";
  return isNumber(cell) && (unit || !IDENTIFIER.test(name)) ? amount(cell, unit) : String(cell);
}

/** The columns that people see, each with its place in a row. */
export function shownColumns(table) {
  const columns = table.columns.map((column, i) => ({ ...column, at: i + 1 }));
  if (table.rows.some((row) => row[0] !== null))
    columns.unshift({ name: "interval", label: "interval", unit: "time", at: 0 });
  return columns.filter((column) => !column.hidden);
}

export class Grid {
  constructor(table, tree) {
    Object.assign(this, { table, tree, limit: FIRST_ROWS, query: "", rows: [...table.rows] });
    this.columns = shownColumns(table).map((column) => ({
      ...column,
      numeric: table.rows.some((row) => isNumber(row[column.at])),
    }));
    this.headings = this.columns.map((column) => this.heading(column));
    this.body = element("tbody");
    this.footer = element("div.more");
    const head = element("thead", {}, element("tr", {}, this.headings));
    this.nodes = [element("div.grid", {}, element("table", {}, head, this.body)), this.footer];
    this.filter =
      table.rows.length > FIRST_ROWS &&
      searchBox("Filter rows", (query) => {
        this.query = query.toLowerCase();
        this.showRows();
      });
    this.showRows();
  }

  heading(column) {
    const button = element("button", { onclick: () => this.sort(column, cell) }, column.label);
    const cell = element(column.numeric ? "th.number" : "th", { scope: "col" }, button);
    return cell;
  }

  /** A stack sorts and filters as its names, leaf first. */
  plain(cell) {
    if (cell?.stack === undefined) return cell;
    return this.tree
      .path(cell.stack)
      .map((level) => level.name)
      .reverse()
      .join(";");
  }

  sort({ at, numeric }, heading) {
    const now = heading.getAttribute("aria-sort");
    const descending = now ? now === "ascending" : numeric;
    for (const other of this.headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const keyed = this.rows.map((row) => [this.plain(row[at]), row]);
    const order = (a, b) => (descending ? -1 : 1) * ((a > b) - (a < b));
    keyed.sort(([a], [b]) => (a === null) - (b === null) || order(a, b));
    this.rows = keyed.map(([, row]) => row);
    this.showRows();
  }

  cell(value, column) {
    if (value?.stack !== undefined) {
      const summary = element("summary", {}, this.tree.name(value.stack));
      const stack = stackList(this.tree.path(value.stack));
      return element("td", {}, element("details", {}, summary, stack));
    }
    const text = cellText(value, column);
    if (!isNumber(value) || !column.unit)
      return element(column.numeric ? "td.number" : text.length > 60 ? "td.long" : "td", {}, text);
    const exact = column.unit === "time" ? `${timestamp(value, 9)} s` : `${value} ${column.unit}`;
    return element("td.number", { title: exact }, text);
  }

  showRows() {
    const holds = (cell) =>
      String(this.plain(cell) ?? "")
        .toLowerCase()
        .includes(this.query);
    const rows = this.query ? this.rows.filter((row) => row.some(holds)) : this.rows;
    const cells = (row) => this.columns.map((column) => this.cell(row[column.at], column));
    fill(
      this.body,
      rows.slice(0, this.limit).map((row) => element("tr", {}, cells(row))),
    );
    const onclick = () => {
      this.limit *= 10;
      this.showRows();
    };
    const more = element("button.quiet", { onclick }, "Show more");
    this.footer.hidden = rows.length <= this.limit;
    fill(this.footer, [`${amount(this.limit)} of ${amount(rows.length)} rows `, more]);
  }
}
