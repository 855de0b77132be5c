// Starts the page: its tabs, its theme, and the keys that work anywhere.
import { readPage } from "./data.js";
import { element, fill, showTooltip } from "./dom.js";
import { explorerTabs, isExplorer } from "./explorer.js";
import { faultsIn, qualityList, resultCards, stacksPicture, titleOf } from "./results.js";

const byId = (id) => document.getElementById(id);

/** A tab is a title, and a function that makes its content when it is first shown. */
function resultTabs({ tables, tree }) {
  if (tables.length && tables.every((table) => table.kind === "stacks"))
    return tables.map((table) => [titleOf(table), () => stacksPicture(table, tree)]);
  return [["Results", () => element("div.cards", {}, resultCards(tables, tree))]];
}

function addTab([title, make]) {
  const panel = element("div", { role: "tabpanel", "aria-label": title, hidden: "" });
  const tab = element("button", { role: "tab", "aria-selected": false }, title);
  tab.addEventListener("click", () => {
    for (const other of byId("tabs").children) other.setAttribute("aria-selected", other === tab);
    for (const other of panel.parentNode.children) other.hidden = other !== panel;
    if (!panel.firstChild) panel.append(make());
    showTooltip(null);
    panel.querySelector(".surface")?.focus({ preventScroll: true, focusVisible: false });
  });
  byId("tabs").append(tab);
  document.querySelector("main").append(panel);
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  dispatchEvent(new Event("themechange"));
}

function followSystemTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => setTheme(system.matches));
  setTheme(system.matches);
  byId("theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
}

function offerQuality(quality) {
  const { length } = faultsIn(quality);
  const close = element("form", { method: "dialog" }, element("button", {}, "Close"));
  fill(byId("quality"), [element("h2", {}, "Quality"), qualityList(quality), close]);
  byId("doubts").hidden = !length;
  byId("doubts").textContent = `${length} quality ${length === 1 ? "note" : "notes"}`;
  byId("doubts").onclick = () => byId("quality").showModal();
}

function focusSearch() {
  const panel = document.querySelector("[role=tabpanel]:not([hidden])");
  const near = document.activeElement.closest(".picture, .card")?.querySelector("input");
  (near ?? panel.querySelector("input"))?.select();
}

function pressAnywhere(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog")) return;
  if (event.target.matches("input")) {
    if (event.key === "Enter") event.target.closest(".picture")?.querySelector(".surface").focus();
    return;
  }
  const button = { "?": byId("keys"), t: byId("theme") }[event.key.toLowerCase()];
  const target = button ?? byId("tabs").children[Number(event.key) - 1];
  if (target) target.click();
  else if (event.key === "/") focusSearch();
  else return;
  event.preventDefault();
}

async function startPage() {
  followSystemTheme();
  const page = readPage();
  const { tabs, subject = "" } = isExplorer(page)
    ? await explorerTabs(page)
    : { tabs: resultTabs(page) };
  byId("subject").textContent = subject;
  document.title = `${subject || tabs[0][0]} · ptrace`;
  tabs.forEach(addTab);
  byId("tabs").classList.toggle("single", tabs.length === 1);
  byId("tabs").firstChild.click();
  offerQuality(page.quality);
  byId("keys").onclick = () => byId("help").showModal();
  addEventListener("keydown", pressAnywhere);
}

addEventListener("DOMContentLoaded", startPage);
