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
    canvas.addEventListener("pointerup", (event) => this.onRelease(event));
    canvas.addEventListener("pointercancel", (event) => this.pointers.delete(event.pointerId));
    canvas.addEventListener("wheel", (event) => {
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
    this.marked = rows;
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
    this.redraw();
  }

  zoomBy(factor, left = this.canvas.clientWidth / 2, top = this.canvas.clientHeight / 2) {
    const [right, down] = [left - this.canvas.clientWidth / 2, top - this.canvas.clientHeight / 2];
    this.panBy(-right, -down);
    this.zoom = Math.min(500, Math.max(0.5, this.zoom * factor));
    this.panBy(right, down);
  }

  onKey(event) {
    const step = 60;
    const action = {
      ArrowLeft: () => this.panBy(step, 0),
      ArrowRight: () => this.panBy(-step, 0),
      ArrowUp: () => this.panBy(0, step),
      ArrowDown: () => this.panBy(0, -step),
      "+": () => this.zoomBy(1.5),
      "=": () => this.zoomBy(1.5),
      "-": () => this.zoomBy(1 / 1.5),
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
    this.travelled = 0;
  }

  onMove(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const now = [event.offsetX, event.offsetY];
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    const apart = (first, second) => Math.hypot(first[0] - second[0], first[1] - second[1]);
    if (other) this.zoomBy(apart(now, other) / (apart(before, other) || 1), ...other);
    else this.panBy(now[0] - before[0], now[1] - before[1]);
    this.travelled += apart(now, before);
    this.pointers.set(event.pointerId, now);
  }

  onRelease(event) {
    this.pointers.delete(event.pointerId);
    const hit = this.labels.find((box) => overlap(box, { left: event.offsetX, top: event.offsetY, width: 1 }, 0));
    if (hit && this.travelled < 5) this.onChoose(hit.row);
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
    for (const row of detailed) {
      const x = originX + (places[2 * row] - places[0]) * unit;
      const y = originY + (places[2 * row + 1] - places[1]) * unit;
      if (x < 0 || y < 0 || x > width || y > height) continue;
      pen.fillRect(x - 1, y - 1, 2, 2);
      visible.push(row);
    }
    this.labels = [];
    this.marked.forEach((row, place) => {
      pen.font = `bold ${place ? 13 : 16}px system-ui, sans-serif`;
      pen.fillStyle = pen.strokeStyle = colour(place ? "mark" : "ink");
      this.drawLabel(pen, row, FURTHEST_MOVE);
    });
    pen.font = "12px system-ui, sans-serif";
    pen.fillStyle = colour("faint");
    for (const row of visible.slice(0, 1000)) if (!this.marked.includes(row)) this.drawLabel(pen, row, 0);
  }

  /** Beside its point or, where that is taken, up to `moves` lines away, with a line that leads to it. */
  drawLabel(pen, row, moves) {
    const [x, y] = this.point(row);
    const { clientWidth, clientHeight } = this.canvas;
    if (x < 0 || y < 0 || x > clientWidth || y > clientHeight) return;
    const text = label(row).length > 40 ? `${label(row).slice(0, 39)}…` : label(row);
    const width = pen.measureText(text).width + 8;
    const left = moves ? Math.max(0, Math.min(x, clientWidth - width)) : x;
    const tops = Array.from({ length: 2 * moves + 1 }, (_, at) => y - LINE / 2 + LINE * Math.ceil(at / 2) * (-1) ** at);
    const top = tops.find((top) => {
      const inside = top >= 0 && top + LINE <= clientHeight && left + width <= clientWidth;
      const underButtons = top < 50 && left + width > clientWidth - 150;
      return inside && !underButtons && !this.labels.some((other) => overlap(other, { left, top, width }, LINE - 1));
    });
    if (top === undefined) return;
    this.labels.push({ row, left, top, width });
    pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    pen.fillText(text, left + 4, top + LINE * 0.72);
    if (top !== tops[0]) pen.stroke(new Path2D(`M${x} ${y}L${left + 2} ${top + LINE / 2}`));
  }
}

const LINE = 18;
const FURTHEST_MOVE = 14;

function overlap(first, second, secondHeight) {
  const across = first.left < second.left + second.width && second.left < first.left + first.width;
  return across && first.top < second.top + secondHeight && second.top < first.top + LINE - 1;
}
