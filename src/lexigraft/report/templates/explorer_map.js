// The map: it pans, zooms, and labels as many points as fit, the commonest first.

class WordMap {
  constructor(canvas, onChoose) {
    Object.assign(this, { canvas, onChoose, x: 0.5, y: 0.5, zoom: 1, marked: [], labels: [], waiting: false });
    this.pointers = new Map();
    new ResizeObserver(() => this.redraw()).observe(canvas);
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

  /** Centre on the first of these rows, and mark them all. */
  focusOn(rows) {
    this.marked = rows;
    [this.x, this.y] = [places[2 * rows[0]] / 65535, places[2 * rows[0] + 1] / 65535];
    this.zoom = Math.max(this.zoom, Math.sqrt(words.length) / 15);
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
    pen.fillStyle = "#b8c7d4";
    const [originX, originY] = this.point(0);
    const unit = this.scale / 65535;
    const visible = [];
    for (let row = 0; row < words.length; row++) {
      const x = originX + (places[2 * row] - places[0]) * unit;
      const y = originY + (places[2 * row + 1] - places[1]) * unit;
      if (x < 0 || y < 0 || x > width || y > height) continue;
      pen.fillRect(x - 1, y - 1, 2, 2);
      visible.push(row);
    }
    this.labels = [];
    this.marked.forEach((row, place) => this.drawLabel(pen, row, place ? "#b04a00" : "#000", place ? 13 : 16, "bold"));
    for (const row of visible.slice(0, 1500)) this.drawLabel(pen, row, "#444", 12, "normal");
  }

  drawLabel(pen, row, colour, size, weight) {
    const [x, y] = this.point(row);
    const text = label(row).slice(0, 40);
    const box = { row, left: x, top: y - LINE / 2, width: text.length * size * 0.62 + 8 };
    if (this.labels.some((other) => other.row === row || overlap(other, box, LINE))) return;
    this.labels.push(box);
    pen.font = `${weight} ${size}px system-ui, sans-serif`;
    pen.fillStyle = colour;
    pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    pen.fillText(text, x + 4, y + size / 3);
  }
}

const LINE = 18;

function overlap(first, second, secondHeight) {
  const across = first.left < second.left + second.width && second.left < first.left + first.width;
  return across && first.top < second.top + secondHeight && second.top < first.top + LINE;
}
