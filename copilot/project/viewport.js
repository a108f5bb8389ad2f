"use strict";
// Boxes are [left, top, width, height], in the units of the drawing.
const READABLE = 12 / 13; // The scale at which labels have 12 px.
const AFAR = 0.4;
const MARGIN = 8;
const MAP_SIDE = 130;

const centreOf = ([left, top, width, height]) => [left + width / 2, top + height / 2];
const contains = ([left, top, width, height], [x, y, w, h]) =>
  left <= x && top <= y && x + w <= left + width && y + h <= top + height;
const clamp = (low, value, high) => Math.max(low, Math.min(high, value));

function around(boxes) {
  const [left, top] = [0, 1].map((axis) => Math.min(...boxes.map((box) => box[axis])));
  const [right, bottom] = [0, 1].map((axis) => Math.max(...boxes.map((box) => box[axis] + box[axis + 2])));
  return [left, top, right - left, bottom - top];
}

/** Zooms and pans a drawing in a window that the browser scrolls, and keeps its small map true. */
class Viewport {
  scale = 1;

  constructor(pane, map, size, onMove) {
    Object.assign(this, { pane, map, size, onMove, extent: pane.firstElementChild });
    this.drawing = this.extent.firstElementChild;
    const shrink = MAP_SIDE / Math.max(...size, 1);
    map.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    [map.style.width, map.style.height] = size.map((side) => `${Math.max(36, side * shrink)}px`);
    pane.onscroll = () => this.moved();
    new ResizeObserver(() => this.moved()).observe(pane);
    pane.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    pane.onpointerdown = (event) => this.drag(event);
    map.onpointerdown = map.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      map.setPointerCapture(event.pointerId);
      const { x, y } = new DOMPoint(event.x, event.y).matrixTransform(map.getScreenCTM().inverse());
      this.look([x, y]);
    };
  }

  /** The part of the drawing that the window shows. */
  get seen() {
    const [origin, pane] = [this.drawing, this.pane].map((one) => one.getBoundingClientRect());
    const box = [pane.left - origin.left, pane.top - origin.top, this.pane.clientWidth, this.pane.clientHeight];
    return box.map((value) => value / this.scale);
  }

  get room() {
    return [this.pane.clientWidth, this.pane.clientHeight].map((side) => side - 2 * MARGIN);
  }

  scaleFor([, , width, height]) {
    return Math.min(1, this.room[0] / width, this.room[1] / height);
  }

  get whole() {
    return [0, 0, ...this.size];
  }

  /** Puts a point in the middle of the window, or as near to it as the edges allow. */
  look(point, scale = this.scale) {
    this.scale = clamp(Math.min(AFAR, this.scaleFor(this.whole)), scale, 2.5);
    const { style } = this.extent;
    [style.width, style.height] = this.size.map((side) => `${Math.floor(side * this.scale)}px`);
    style.setProperty("--scale", this.scale);
    this.drawing.classList.toggle("afar", this.scale < AFAR);
    // Room to bring the far corner out from under the map.
    const fits = this.scale <= this.scaleFor(this.whole);
    style.paddingBottom = fits ? 0 : `${parseFloat(this.map.style.height) + 24}px`;
    const [x, y] = centreOf(this.seen);
    this.pane.scrollBy((point[0] - x) * this.scale, (point[1] - y) * this.scale);
    this.moved();
  }

  fit(box, least = 0) {
    this.look(centreOf(box), Math.max(least, this.scaleFor(box)));
  }

  /** Moves only if the box cannot be read where it is. */
  reveal(box) {
    const [own, map] = [this.drawing, this.map].map((one) => one.getBoundingClientRect());
    const [right, bottom] = [box[0] + box[2], box[1] + box[3]].map((value) => value * this.scale);
    const covered = map.width && own.left + right > map.left && own.top + bottom > map.top;
    if (this.scale < READABLE || covered || !contains(this.seen, box))
      this.look(centreOf(box), Math.max(this.scale, READABLE));
  }

  /** Shows, at a readable size, the heaviest box and as much other weight as fits around it. */
  fitWeighted(weighted) {
    if (this.scaleFor(this.whole) >= READABLE) return this.fit(this.whole);
    this.look([0, 0], READABLE); // The scroll bars take room.
    const [width, height] = this.room.map((side) => side / READABLE);
    const sorted = weighted.toSorted((a, b) => b.weight - a.weight);
    const [first] = sorted;
    const near = sorted.filter(({ box }) => {
      const [, , across, down] = around([box, first.box]);
      return across < width && down < height;
    });
    const edges = (axis, side) =>
      near.slice(0, 30).flatMap(({ box }) => [box[axis] - 1, box[axis] + box[axis + 2] - side + 1]);
    let best = { weight: 0, inside: [first] };
    for (const left of edges(0, width))
      for (const top of edges(1, height)) {
        const inside = near.filter(({ box }) => contains([left, top, width, height], box));
        const weight = inside.reduce((sum, one) => sum + one.weight, 0);
        if (inside[0] === first && weight > best.weight) best = { weight, inside };
      }
    this.look(centreOf(around(best.inside.map(({ box }) => box))), READABLE);
    this.reveal(first.box);
  }

  /** The point `fixed` stays where it is on the screen. */
  zoom(factor, fixed = centreOf(this.seen)) {
    const [centre, before] = [centreOf(this.seen), this.scale];
    this.look(centre, before * factor);
    this.look(fixed.map((at, axis) => at + ((centre[axis] - at) * before) / this.scale));
  }

  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return; // A pinch on a touchpad comes with ctrlKey too.
    event.preventDefault();
    const { left, top } = this.drawing.getBoundingClientRect();
    const pointer = [event.x - left, event.y - top].map((value) => value / this.scale);
    this.zoom(Math.exp(-clamp(-25, event.deltaY, 25) / 100), pointer);
  }

  drag(start) {
    const { pane } = this;
    const onScrollBar = start.target === pane && (start.offsetX >= pane.clientWidth || start.offsetY >= pane.clientHeight);
    this.dragged = onScrollBar;
    if (start.pointerType !== "mouse" || start.button || onScrollBar) return;
    const [left, top] = [pane.scrollLeft + start.x, pane.scrollTop + start.y];
    pane.onpointermove = (event) => {
      if (!event.buttons) return (pane.onpointermove = null);
      this.dragged ||= Math.hypot(event.x - start.x, event.y - start.y) > 4;
      if (!this.dragged) return;
      pane.setPointerCapture(event.pointerId); // So that letting go on a node does not click it.
      pane.scrollTo(left - event.x, top - event.y);
    };
  }

  moved() {
    const { seen } = this;
    this.map.toggleAttribute("hidden", this.size.every((side, axis) => side <= seen[axis + 2] + 1));
    for (const [n, name] of ["x", "y", "width", "height"].entries())
      this.map.lastElementChild.setAttribute(name, seen[n]);
    this.onMove(seen);
  }
}
