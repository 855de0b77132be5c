// Zoom, search and inversion for a flame graph that is already drawn. A span is a start and a
// length in billionths of the whole; see frames.c.
"use strict";

{
  const SVG = "http://www.w3.org/2000/svg";
  const HTML = "http://www.w3.org/1999/xhtml";
  const HINT = "Click a frame to zoom. / searches, and Escape resets.";
  const LEAST_CHARACTERS = 3;

  const group = document.getElementById("frames");
  const narrow = document.getElementById("narrow");
  const status = document.getElementById("status");
  const setting = (name) => Number(group.dataset[name]);
  const pageWidth = document.documentElement.viewBox.baseVal.width;
  const fullWidth = pageWidth - 2 * setting("left");

  function spansOf(element) {
    const numbers = element.dataset.span.split(" ").map(Number);
    const spans = [];
    for (let i = 0; i < numbers.length; i += 2) {
      spans.push({ start: numbers[i], end: numbers[i] + numbers[i + 1] });
    }
    return spans;
  }

  function frameOf(element) {
    const [title, rect, label] = element.children;
    const tip = title.textContent.split("\n");
    const depth = Number(element.dataset.depth);
    return { element, rect, label, tip, name: tip[0], depth, ...spansOf(element)[0] };
  }

  const frames = new Map(Array.from(group.children, (element) => [element, frameOf(element)]));
  const root = frames.get(group.firstElementChild);
  const view = { focus: root, inverted: setting("inverted") === 1 };

  function fitted(frame, width) {
    const inset = Number(frame.label.getAttribute("x"));
    const room = Math.floor((width - 2 * inset) / setting("character"));
    if (room < LEAST_CHARACTERS) return "";
    const characters = Array.from(frame.name);
    return characters.length <= room ? frame.name : `${characters.slice(0, room - 1).join("")}…`;
  }

  function place(frame) {
    const { focus } = view;
    const start = Math.max(frame.start, focus.start);
    const end = Math.min(frame.end, focus.end);
    frame.element.classList.toggle("outside", end <= start);
    if (end <= start) return;
    const scale = fullWidth / (focus.end - focus.start);
    const row = view.inverted ? frame.depth : setting("levels") - 1 - frame.depth;
    const x = setting("left") + (start - focus.start) * scale;
    const y = setting("top") + row * setting("pitch");
    frame.element.setAttribute("transform", `translate(${x} ${y})`);
    frame.element.classList.toggle("ancestor", frame.depth < focus.depth);
    frame.rect.setAttribute("width", (end - start) * scale);
    frame.label.textContent = fitted(frame, (end - start) * scale);
  }

  // Text that is no regular expression, such as "operator(", is sought as it is.
  function matcher(query) {
    try {
      const pattern = new RegExp(query, "i");
      return (name) => pattern.test(name) || name.includes(query);
    } catch {
      return (name) => name.toLowerCase().includes(query.toLowerCase());
    }
  }

  // The percentage of a frame that the spans cover. A match within a match counts once.
  function coverage(spans, frame) {
    let covered = 0;
    let reached = frame.start;
    for (const span of spans) {
      const end = Math.min(span.end, frame.end);
      covered += Math.max(end - Math.max(span.start, reached), 0);
      reached = Math.max(reached, end);
    }
    return ((100 * covered) / (frame.end - frame.start)).toFixed(2);
  }

  function search() {
    const matches = query.value ? matcher(query.value) : () => false;
    const spans = Array.from(narrow.children)
      .filter((element) => matches(element.textContent))
      .flatMap(spansOf);
    for (const frame of frames.values()) {
      const found = frame !== root && matches(frame.name);
      frame.element.classList.toggle("match", found);
      if (found) spans.push(frame);
    }
    spans.sort((a, b) => a.start - b.start);
    const bound = narrow.dataset.complete === "1" ? "" : "at least ";
    const zoomed = view.focus === root ? "" : `, ${coverage(spans, view.focus)}% of the zoom`;
    matched.textContent = query.value ? `Matched ${bound}${coverage(spans, root)}%${zoomed}` : "";
  }

  function show(change) {
    Object.assign(view, change);
    frames.forEach(place);
    reset.disabled = view.focus === root;
    search();
  }

  function add(parent, namespace, tag, attributes) {
    const element = parent.appendChild(document.createElementNS(namespace, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  function addButton(id, text, action) {
    const button = add(controls, HTML, "button", { id });
    button.textContent = text;
    button.addEventListener("click", action);
    return button;
  }

  function onKey(event) {
    const finds = event.key === "f" && (event.ctrlKey || event.metaKey);
    if (event.key === "Escape") {
      query.value = "";
      show({ focus: root });
    } else if (finds || (event.key === "/" && event.target !== query)) {
      event.preventDefault();
      query.focus();
    }
  }

  const box = { x: setting("left"), y: 32, width: fullWidth, height: 28 };
  const holder = add(document.documentElement, SVG, "foreignObject", box);
  const controls = add(holder, HTML, "div", { id: "controls" });
  const matched = add(controls, HTML, "span", { id: "matched", role: "status" });
  const query = add(controls, HTML, "input", { id: "query", placeholder: "Search (regex)" });
  addButton("invert", "Invert", () => show({ inverted: !view.inverted }));
  const reset = addButton("reset", "Reset zoom", () => show({ focus: root }));
  const frameAt = (event) => frames.get(event.target.parentNode);

  reset.disabled = true;
  status.textContent = HINT;
  query.addEventListener("input", search);
  document.addEventListener("keydown", onKey);
  group.addEventListener("click", (event) => show({ focus: frameAt(event) }));
  group.addEventListener("mouseover", (event) => {
    status.textContent = frameAt(event).tip.join(" · ");
  });
  group.addEventListener("mouseleave", () => {
    status.textContent = HINT;
  });
}
