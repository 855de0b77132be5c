// A scrolling picture of any height, of which only the part in view is a canvas.
import { element, showTooltip } from "./dom.js";

export class Surface {
  /** `painter` has draw(pen), describe(point) for the tooltip, and keys. */
  constructor(label, painter) {
    this.painter = painter;
    this.canvas = element("canvas", { role: "img", "aria-label": label });
    this.extent = element("div", {}, this.canvas);
    this.node = element("div.surface", { tabindex: 0 }, this.extent);
    this.pen = this.canvas.getContext("2d");
    this.width = this.height = 0;
    this.colours = new Map();
    new ResizeObserver(() => this.resize()).observe(this.node);
    this.node.addEventListener("scroll", () => this.redraw());
    this.node.addEventListener("keydown", (event) => this.press(event));
    this.canvas.addEventListener("pointerleave", () => showTooltip(null));
    this.canvas.addEventListener("pointermove", (event) =>
      showTooltip(event.buttons ? null : painter.describe(this.point(event)), event),
    );
    addEventListener("themechange", () => {
      this.colours.clear();
      this.redraw();
    });
  }

  press(event) {
    const action = this.painter.keys[event.key.length > 1 ? event.key : event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    showTooltip(null);
    action();
  }

  resize() {
    this.width = this.node.clientWidth;
    this.height = this.node.clientHeight;
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
    this.canvas.style.width = `${this.width}px`;
    this.canvas.style.height = `${this.height}px`;
    this.paint();
  }

  get top() {
    return this.node.scrollTop;
  }

  setExtent(height) {
    this.extent.style.height = `${height}px`;
  }

  /** Scrolls as little as brings this span of heights into view. */
  reveal(top, bottom) {
    this.node.scrollTop = Math.min(top, Math.max(this.top, bottom - this.height));
  }

  point(event) {
    const box = this.canvas.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  colour(name) {
    if (!this.colours.has(name))
      this.colours.set(name, getComputedStyle(document.body).getPropertyValue(`--${name}`));
    return this.colours.get(name);
  }

  box(colour, x, y, width, height, opacity = 1) {
    this.pen.globalAlpha = opacity;
    this.pen.fillStyle = this.colour(colour);
    this.pen.fillRect(x, y, width, height);
    this.pen.globalAlpha = 1;
  }

  outline(colour, x, y, width, height) {
    this.pen.strokeStyle = this.colour(colour);
    this.pen.lineWidth = 1.5;
    this.pen.strokeRect(x, y, width, height);
  }

  /** Writes as much of the text as fits in `room`, centred on the height `y`. */
  text(colour, text, x, y, room) {
    if (room < 18) return;
    let shown = text;
    for (let keep = text.length, width; (width = this.pen.measureText(shown).width) > room;) {
      keep = Math.min(keep - 1, Math.floor((keep * room) / width));
      if (keep < 2) return;
      shown = `${text.slice(0, keep)}…`;
    }
    this.pen.fillStyle = this.colour(colour);
    this.pen.fillText(shown, x, y + 4);
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.paint();
    });
  }

  paint() {
    if (!this.width) return;
    this.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.pen.clearRect(0, 0, this.width, this.height);
    this.pen.font = `11.5px ${getComputedStyle(this.node).fontFamily}`;
    this.painter.draw(this.pen);
  }
}
