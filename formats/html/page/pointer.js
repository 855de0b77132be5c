// What the mouse does to the timeline: click to select, drag to pan or mark a range, wheel to zoom.
import { RULER } from "./painter.js";

const CLICK_SLOP = 3;

function followDrag(timeline, press) {
  const { surface } = timeline;
  const from = surface.point(press);
  const marks = from.y <= RULER || press.shiftKey;
  const timeAt = (x) =>
    Math.min(Math.max(timeline.timeAt(x), timeline.view.start), timeline.view.end);
  let last = null;
  surface.canvas.setPointerCapture(press.pointerId);
  surface.canvas.onpointermove = (event) => {
    const point = surface.point(event);
    if (!last && Math.hypot(point.x - from.x, point.y - from.y) <= CLICK_SLOP) return;
    if (marks) {
      const [start, end] = [timeAt(from.x), timeAt(point.x)].sort((a, b) => a - b);
      timeline.range = { start, end };
    } else {
      timeline.pan((last ?? from).x - point.x);
      surface.node.scrollTop += (last ?? from).y - point.y;
    }
    last = point;
    surface.redraw();
  };
  surface.canvas.onlostpointercapture = () => {
    surface.canvas.onpointermove = null;
    if (marks) timeline.setRange(last && timeline.range);
    else if (!last) timeline.select(timeline.sliceAt(from));
  };
}

function turnWheel(timeline, event) {
  const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (event.ctrlKey || event.metaKey) {
    const factor = Math.exp(Math.min(Math.max(event.deltaY, -40), 40) / 100);
    timeline.zoom(factor, timeline.timeAt(timeline.surface.point(event).x));
  } else if (sideways || event.shiftKey) {
    timeline.pan(event.deltaX || event.deltaY);
  } else {
    return;
  }
  event.preventDefault();
}

export function followPointer(timeline) {
  const { canvas } = timeline.surface;
  canvas.addEventListener("pointerdown", (event) => event.button || followDrag(timeline, event));
  canvas.addEventListener("wheel", (event) => turnWheel(timeline, event), { passive: false });
  canvas.addEventListener("dblclick", () => timeline.frameSelection());
}
