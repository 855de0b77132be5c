// Builds elements. Text only ever becomes text nodes, so no name can become markup.

/** `tag` may carry classes, as in "div.bar". Attributes named on... are listeners. */
export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else node.setAttribute(key, value);
  }
  return fill(node, children);
}

/** Replaces a node's children. Those that are false or null are left out. */
export function fill(node, children) {
  node.replaceChildren();
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

export function withSwatch(node, colour) {
  node.style.setProperty("--swatch", `var(--${colour})`);
  return node;
}

export function swatch(colour, text) {
  return withSwatch(element("span.swatch", {}, text), colour);
}

export function searchBox(label, onChange) {
  const box = element("input", { type: "search", placeholder: label, "aria-label": label });
  box.addEventListener("input", () => onChange(box.value));
  return box;
}

export function factList(pairs) {
  const entry = ([name, value]) => [element("dt", {}, name), element("dd", {}, value)];
  return element("dl.facts", {}, pairs.filter(Boolean).map(entry));
}

export function card(title, ...children) {
  return element("section.card", {}, element("div.bar", {}, element("h2", {}, title)), ...children);
}

/** Shows lines of text beside a point of the window, or hides them if there are none. */
export function showTooltip(lines, point) {
  const tooltip = document.getElementById("tooltip");
  tooltip.hidden = !lines;
  if (!lines) return;
  fill(
    tooltip,
    lines.filter(Boolean).map((line) => element("div", {}, line)),
  );
  tooltip.style.left = "0";
  const { width, height } = tooltip.getBoundingClientRect();
  const below = point.clientY + 18;
  tooltip.style.left = `${Math.max(0, Math.min(point.clientX + 12, innerWidth - width - 8))}px`;
  tooltip.style.top = `${below + height < innerHeight ? below : point.clientY - height - 10}px`;
}
