// The page of `ptrace view`: an overview, the timeline with its flame graph, and the reports.
import { records, unpack } from "./data.js";
import { card, element, factList } from "./dom.js";
import { Inspector } from "./inspector.js";
import { Lanes } from "./lanes.js";
import { Profile } from "./profile.js";
import { qualityList, resultCards } from "./results.js";
import { Timeline } from "./timeline.js";
import { amount, duration, timestamp } from "./units.js";

const MAIN_FACTS = ["hostname", "os release", "arch", "cpudesc", "cmdline"];
const FAMILIES = { sched: "Scheduler", kmem: "Memory", lock: "Locks", syscall: "System calls" };

/** Beside other handlers, the tables of `view` have its name before theirs. */
const ownName = (table) => table.name.replace(/^view\./, "");
const tableNamed = (page, name) => page.tables.find((table) => ownName(table) === name);

export function isExplorer(page) {
  return Boolean(tableNamed(page, "slices")?.packed);
}

async function readRecording(page) {
  const [about] = records(tableNamed(page, "explorer"));
  const origin = BigInt(about.start);
  const columns = (name) => unpack(tableNamed(page, name), origin);
  const [table, slices, samples, mergedSleeps] = await Promise.all(
    ["lanes", "slices", "samples", "merged_sleeps"].map(columns),
  );
  const lanes = new Lanes(table, slices, samples, page.tree);
  const length = Number(BigInt(about.end) - origin);
  return { about, origin, length, lanes, samples, mergedSleeps, tree: page.tree };
}

function mergingNotice({ grain, wait_grain, sample_grain, sleep_grain }) {
  const step = Math.max(sample_grain, sleep_grain);
  const parts = [
    grain &&
      `Runs and sleeps under ${duration(grain)} and waits under ${duration(wait_grain)} are merged; longer ones are whole.`,
    step > 1 && `A range picks stacks to within ${duration(step)}.`,
  ].filter(Boolean);
  return parts.length && `${parts.join(" ")} For the rest, run view with --time START,END.`;
}

function figuresCard(page, { length, lanes }) {
  const figure = ([name, value]) =>
    value && element("div", {}, element("dt", {}, name), element("dd", {}, value));
  const figures = [
    ["Duration", length && duration(length)],
    ["Events", amount(page.quality[0].value)],
    ["Threads", lanes.threads.length && amount(lanes.threads.length)],
    ["CPUs", lanes.cpus.length && amount(lanes.cpus.length)],
    ["Lost events", amount(page.quality.find(({ name }) => name === "lost_events").value)],
  ];
  return element("section.card", {}, element("dl.figures", {}, figures.map(figure)));
}

function recordingCard(page, { about, origin, length }) {
  const header = records(tableNamed(page, "info.header")).map(({ name, value }) => [name, value]);
  const [{ input, format, per_task }] = records(tableNamed(page, "info.recording"));
  const facts = [
    ["input", `${input} (${format})`],
    per_task && ["scope", "some tasks only, so it lacks what other tasks did to them"],
    length && ["time", `${timestamp(origin)} to ${timestamp(about.end)} s`],
    ...header.filter(([name]) => MAIN_FACTS.includes(name)),
  ];
  const rest = header.filter(([name]) => !MAIN_FACTS.includes(name));
  const more = element("details.more", {}, element("summary", {}, "More"), factList(rest));
  return card("Recording", factList(facts), rest.length && more);
}

function overview(page, recording) {
  const notice = mergingNotice(recording.about);
  return [
    figuresCard(page, recording),
    card("Quality", qualityList(page.quality), notice && element("p.note.warning", {}, notice)),
    recordingCard(page, recording),
    resultCards([tableNamed(page, "info.events")], page.tree),
  ];
}

function timelinePanel(recording) {
  const { lanes, origin, length, tree, about } = recording;
  const timeline = new Timeline(lanes, origin, length);
  const inspector = lanes.cpus.length && new Inspector(timeline, tree, mergingNotice(about)).node;
  const profile = new Profile(recording, timeline);
  return element("div.explorer", {}, timeline.node, profile.node, inspector);
}

/** A tab for each family of reports, and one for the results of any other handler. */
function reportTabs({ tables, tree }) {
  const tabs = new Map();
  for (const table of tables) {
    const [family] = ownName(table).split(".");
    if (table.packed || family === "info" || ownName(table) === "explorer") continue;
    const title = Object.hasOwn(FAMILIES, family) ? FAMILIES[family] : "Results";
    tabs.set(title, [...(tabs.get(title) ?? []), table]);
  }
  const panel = (own) => () => element("div.cards", {}, resultCards(own, tree));
  const filled = [...tabs].filter(([, own]) => own.some(({ rows }) => rows.length));
  return filled.map(([title, own]) => [title, panel(own)]);
}

export async function explorerTabs(page) {
  const recording = await readRecording(page);
  const { lanes, length, samples } = recording;
  const hasTimeline = length > 0 && lanes.threads.length + lanes.cpus.length > 0;
  const tabs = [
    ["Overview", () => element("div.cards", {}, overview(page, recording))],
    hasTimeline && ["Timeline", () => timelinePanel(recording)],
    !hasTimeline && samples.count && ["Flame graph", () => new Profile(recording, null).node],
    ...reportTabs(page),
  ];
  const [{ input }] = records(tableNamed(page, "info.recording"));
  return { tabs: tabs.filter(Boolean), subject: input.split("/").at(-1) };
}
