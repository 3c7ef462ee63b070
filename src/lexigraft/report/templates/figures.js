// Buttons that save a figure as SVG or PNG. A saved figure is black on white, whatever the page's colours are.

const SVG_SPACE = "http://www.w3.org/2000/svg";
const PNG_WIDTH = 1800;

/** Make an SVG element with these attributes. */
function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS(SVG_SPACE, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Copy a figure's drawing for a file, with its caption as a title above it. */
function copyForSaving(svg, title) {
  const copy = svg.cloneNode(true);
  const { width, height } = svg.viewBox.baseVal;
  const top = 16;
  copy.setAttribute("viewBox", `0 ${-top} ${width} ${height + top}`);
  copy.setAttribute("width", `${width}pt`);
  copy.setAttribute("height", `${height + top}pt`);
  copy.setAttribute("style", "color: #000");
  const size = Math.min(10, (1.7 * width) / title.length);
  const heading = { x: width / 2, y: -3, "text-anchor": "middle", "font-size": size, "font-family": "DejaVu Sans, sans-serif" };
  copy.prepend(svgElement("path", { d: `M0 ${-top}H${width}V${height}H0z`, fill: "#fff" }), svgElement("text", heading, title));
  return copy;
}

/** Paint a drawing's paths and texts on a canvas. The page may load no image, not even one of its own drawing. */
function paintOnCanvas(svg) {
  const { width, height } = svg.viewBox.baseVal;
  const canvas = Object.assign(document.createElement("canvas"), { width: PNG_WIDTH, height: Math.round((PNG_WIDTH * height) / width) });
  for (const use of svg.querySelectorAll("use")) {
    const place = `${use.getAttribute("transform") ?? ""} translate(${use.x.baseVal.value} ${use.y.baseVal.value})`;
    const shape = svg.getElementById(use.href.baseVal.slice(1)).cloneNode(true);
    use.replaceWith(svgElement("g", { transform: place, style: use.getAttribute("style") ?? "" }, shape));
  }
  svg.style.cssText += `; position: fixed; visibility: hidden; width: ${canvas.width}px; height: ${canvas.height}px`;
  document.body.append(svg);
  const pen = canvas.getContext("2d");
  for (const shape of svg.querySelectorAll("path:not(defs *), text")) {
    const style = getComputedStyle(shape);
    pen.setTransform(shape.getCTM());
    Object.assign(pen, { fillStyle: style.fill, strokeStyle: style.stroke, lineWidth: parseFloat(style.strokeWidth) });
    pen.globalAlpha = style.opacity * style.fillOpacity;
    if (shape.tagName === "text") {
      pen.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
      pen.textAlign = { middle: "center", end: "right" }[style.textAnchor] ?? "left";
      pen.fillText(shape.textContent, shape.getAttribute("x") ?? 0, shape.getAttribute("y") ?? 0);
      continue;
    }
    const path = new Path2D(shape.getAttribute("d") ?? "");
    if (style.fill !== "none") pen.fill(path);
    pen.globalAlpha = style.opacity * style.strokeOpacity;
    pen.setLineDash(style.strokeDasharray.split(",").map(parseFloat).filter(Number.isFinite));
    if (style.stroke !== "none") pen.stroke(path);
  }
  svg.remove();
  return canvas;
}

function fileNameOf(title) {
  return title.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 60) || "figure";
}

function download(blob, name) {
  const link = Object.assign(element("a", ""), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** Add the two buttons below a figure, and return it. They stand in a form, since forms are not printed. */
function withSaveButtons(figure) {
  const title = figure.querySelector("figcaption").textContent;
  const name = fileNameOf(title);
  const copy = () => copyForSaving(figure.querySelector("svg"), title);
  const savers = {
    SVG: () => download(new Blob([new XMLSerializer().serializeToString(copy())], { type: "image/svg+xml" }), `${name}.svg`),
    PNG: () => paintOnCanvas(copy()).toBlob((blob) => download(blob, `${name}.png`)),
  };
  const buttons = Object.entries(savers).map(([format, onclick]) =>
    Object.assign(element("button", "faint", `Save as ${format}`), { type: "button", onclick }),
  );
  figure.append(element("form", "row", ...buttons));
  return figure;
}

document.querySelectorAll(".savable figure").forEach(withSaveButtons);
