// The map: it pans, zooms, and labels as many points as fit, the commonest first.

class WordMap {
  constructor(canvas, onChoose) {
    Object.assign(this, { canvas, onChoose, x: 0.5, y: 0.5, zoom: 1, marked: [], labels: [], waiting: false });
    this.pointers = new Map();
    new ResizeObserver(() => this.redraw()).observe(canvas);
    for (const query of ["print", "(prefers-color-scheme: dark)"]) {
      matchMedia(query).addEventListener("change", () => this.draw());
    }
    canvas.addEventListener("keydown", (event) => this.onKey(event));
    canvas.addEventListener("pointerdown", (event) => this.onPress(event));
    canvas.addEventListener("pointermove", (event) => this.onMove(event));
    for (const name of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(name, (event) => this.pointers.delete(event.pointerId));
    }
    // A click is a tap's last event. Were the page to scroll at an earlier one, the click would land on something else.
    canvas.addEventListener("click", (event) => this.onClick(event));
    // Where the map is part of a page that scrolls, one finger and the wheel scroll it, and two fingers move the map.
    canvas.addEventListener("touchmove", (event) => {
      if (event.touches.length > 1 && event.cancelable) event.preventDefault();
    });
    canvas.addEventListener("wheel", (event) => {
      if (getComputedStyle(canvas).touchAction !== "none" && !event.ctrlKey) return;
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
    });
  }

  get scale() {
    return 0.95 * this.zoom * Math.min(this.canvas.clientWidth, this.canvas.clientHeight);
  }

  point(row) {
    return [
      (places[2 * row] / 65535 - this.x) * this.scale + this.canvas.clientWidth / 2,
      (places[2 * row + 1] / 65535 - this.y) * this.scale + this.canvas.clientHeight / 2,
    ];
  }

  /** Mark these rows, and bring them all into view. */
  focusOn(rows) {
    Object.assign(this, { marked: rows, wasMoved: false });
    if (!rows.length) return this.showAll();
    const [xs, ys] = [0, 1].map((axis) => rows.map((row) => places[2 * row + axis] / 65535));
    [this.x, this.y] = [xs, ys].map((values) => (Math.min(...values) + Math.max(...values)) / 2);
    const spread = Math.max(...[xs, ys].map((values) => Math.max(...values) - Math.min(...values)));
    this.zoom = Math.min(0.6 / spread, Math.sqrt(words.length) / 8 + 1);
    this.redraw();
  }

  showAll() {
    Object.assign(this, { x: 0.5, y: 0.5, zoom: 1 });
    this.redraw();
  }

  panBy(right, down) {
    this.x -= right / this.scale;
    this.y -= down / this.scale;
    this.wasMoved = true;
    this.redraw();
  }

  zoomBy(factor, left = this.canvas.clientWidth / 2, top = this.canvas.clientHeight / 2) {
    const [right, down] = [left - this.canvas.clientWidth / 2, top - this.canvas.clientHeight / 2];
    this.panBy(-right, -down);
    this.zoom = Math.min(500, Math.max(0.5, this.zoom * factor));
    this.panBy(right, down);
  }

  /** Zoom as a button or a key does: on the chosen word, unless the reader has moved the map since choosing it. */
  zoomStep(factor) {
    const [word] = this.marked;
    const follows = word !== undefined && !this.wasMoved;
    if (follows) [this.x, this.y] = [places[2 * word] / 65535, places[2 * word + 1] / 65535];
    this.zoomBy(factor);
    this.wasMoved = !follows;
  }

  shows(x, y) {
    return x >= 0 && y >= 0 && x <= this.canvas.clientWidth && y <= this.canvas.clientHeight;
  }

  onKey(event) {
    const step = 60;
    const action = {
      ArrowLeft: () => this.panBy(step, 0),
      ArrowRight: () => this.panBy(-step, 0),
      ArrowUp: () => this.panBy(0, step),
      ArrowDown: () => this.panBy(0, -step),
      "+": () => this.zoomStep(ZOOM_STEP),
      "=": () => this.zoomStep(ZOOM_STEP),
      "-": () => this.zoomStep(1 / ZOOM_STEP),
      0: () => this.showAll(),
    }[event.key];
    if (action && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      action();
    }
  }

  onPress(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    this.dragged = this.pointers.size > 1;
  }

  onMove(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = [event.offsetX, event.offsetY];
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    const apart = (first, second) => Math.hypot(first[0] - second[0], first[1] - second[1]);
    this.dragged ||= apart(now, before) > SLIP[event.pointerType === "mouse" ? "mouse" : "finger"];
    if (!this.dragged) return;
    // With two fingers, the map follows the point between them.
    this.panBy(...now.map((value, axis) => (value - before[axis]) / (other ? 2 : 1)));
    if (other) this.zoomBy(apart(now, other) / (apart(before, other) || 1), ...now.map((at, axis) => (at + other[axis]) / 2));
    this.pointers.set(event.pointerId, now);
  }

  /** Choose the label that was hit, or else the nearest one within a finger's slip. */
  onClick({ offsetX: x, offsetY: y }) {
    const distance = ({ left, top, width }) =>
      Math.hypot(Math.max(left - x, x - left - width, 0), Math.max(top - y, y - top - LINE, 0));
    const [hit] = this.labels.filter((box) => distance(box) <= SLIP.finger).sort((a, b) => distance(a) - distance(b));
    if (hit && !this.dragged) this.onChoose(hit.row);
  }

  redraw() {
    if (this.waiting) return;
    this.waiting = true;
    requestAnimationFrame(() => {
      this.waiting = false;
      this.draw();
    });
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const colour = (name) => getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
    pen.fillStyle = colour("dot");
    const [originX, originY] = this.point(0);
    const unit = this.scale / 65535;
    const visible = [];
    for (let row = 0; row < words.length && visible.length < MOST_DOTS; row++) {
      const x = originX + (places[2 * row] - places[0]) * unit;
      const y = originY + (places[2 * row + 1] - places[1]) * unit;
      if (x < 0 || y < 0 || x > width || y > height) continue;
      pen.fillRect(x - 1, y - 1, 2, 2);
      visible.push(row);
    }
    this.labels = [];
    this.marked.forEach((row, place) => {
      this.addLabel(pen, row, `bold ${place ? 13 : 16}px`, colour(place ? "mark" : "ink"), FURTHEST_MOVE);
    });
    // Words such as "the" say nothing about a region, so they get only the room that is left.
    const others = visible.slice(0, MOST_LABELS).filter((row) => !this.marked.includes(row));
    const faint = colour("faint");
    for (const row of others.sort((a, b) => isGrammar[a] - isGrammar[b])) this.addLabel(pen, row, "12px", faint, 0);
    // The texts come last, each with a rim of the page's colour, so that no line or dot runs through a word.
    for (const { x, y, left, top, width, ink } of this.labels) {
      pen.fillStyle = pen.strokeStyle = ink;
      pen.fillRect(x - 1.5, y - 1.5, 3, 3);
      pen.stroke(new Path2D(`M${x} ${y}L${Math.max(left, Math.min(x, left + width))} ${top + LINE / 2}`));
    }
    Object.assign(pen, { strokeStyle: colour("paper"), lineWidth: 4, lineJoin: "round" });
    for (const { text, left, top, font, ink } of this.labels) {
      Object.assign(pen, { font, fillStyle: ink });
      pen.strokeText(text, left + 4, top + LINE * 0.72);
      pen.fillText(text, left + 4, top + LINE * 0.72);
    }
  }

  /** Find room for a word's label: right of its point or, with `moves`, on either side and up to so many lines away. */
  addLabel(pen, row, size, ink, moves) {
    const [x, y] = this.point(row);
    if (!this.shows(x, y)) return;
    const { clientWidth, clientHeight } = this.canvas;
    const text = label(row).length > 40 ? `${label(row).slice(0, 39)}…` : label(row);
    const font = (pen.font = `${size} system-ui, sans-serif`);
    const width = pen.measureText(text).width + 8;
    const sides = [x, x - width].filter((left) => left >= 0 && left + width <= clientWidth);
    const lefts = moves && !sides.length ? [Math.max(0, clientWidth - width)] : sides.filter((left) => moves || left === x);
    const tops = Array.from({ length: 2 * moves + 1 }, (_, at) => y - LINE / 2 + LINE * Math.ceil(at / 2) * (-1) ** at);
    const box = tops.flatMap((top) => lefts.map((left) => ({ left, top, width }))).find((each) => {
      const inside = each.top >= 0 && each.top + LINE <= clientHeight;
      const underButtons = each.top < 50 && each.left + width > clientWidth - 150;
      return inside && !underButtons && !this.labels.some((other) => overlap(other, each));
    });
    if (box) this.labels.push({ ...box, row, x, y, text, font, ink });
  }
}

const LINE = 18;
const FURTHEST_MOVE = 14;
const MOST_DOTS = 30000;
const MOST_LABELS = 1000;
const ZOOM_STEP = 1.5;
// A pointer that moves fewer pixels than this has clicked, and not dragged.
const SLIP = { mouse: 4, finger: 10 };

function overlap(first, second) {
  const across = first.left < second.left + second.width && second.left < first.left + first.width;
  return across && Math.abs(first.top - second.top) < LINE - 0.5;
}
