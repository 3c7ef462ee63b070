// What the page of `usage` shows for a word that is looked up: its test, its trend and each group's evidence.

const MOST_LEVEL_NAMES = 6;
const COLOUR = "#2a7fc1";
const fixed = (value) => value.toFixed(3).replace(/^-(0\.0+)$/, "$1");

/** Return round numbers between `low` and `high`, for the ticks of an axis. */
function ticksWithin(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = power * [1, 2, 5, 10].find((each) => (high - low) / (each * power) <= 5);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, place) => +((first + place) * step).toPrecision(6));
}

/** Draw a word's points and intervals. The scale is that of the page's other figures, unless they would not fit it. */
function trendFigure(word, points) {
  const ends = points.flatMap((point) => point ?? []);
  const margin = 0.06 * (Math.max(...ends) - Math.min(...ends));
  const [low, high] = [Math.min(data.limits[0], Math.min(...ends) - margin), Math.max(data.limits[1], Math.max(...ends) + margin)];
  const isLevel = points.length <= MOST_LEVEL_NAMES;
  const [left, top, bottom] = [isLevel ? 50 : 70, 8, 140];
  const [width, height] = [Math.max(260, left + points.length * (isLevel ? 56 : 18)), bottom + (isLevel ? 38 : 80)];
  const x = (place) => left + ((place + 0.5) * (width - left - 4)) / points.length;
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - top);
  const line = (d, stroke, thickness) => svgElement("path", { d, stroke, "stroke-width": thickness, fill: "none" });
  const text = (content, across, down, anchor, turn = 0) =>
    svgElement("text", { transform: `translate(${across} ${down}) rotate(${turn})`, "text-anchor": anchor }, content);
  const cut = (name, length) => ([...name].length > length ? `${[...name].slice(0, length - 1).join("")}…` : name);

  const parts = [line(`M${left} ${top}V${bottom}H${width - 4}`, "currentColor", 0.8)];
  if (low < 0 && high > 0) parts.push(line(`M${left} ${y(0)}H${width - 4}`, "currentColor", 0.5));
  for (const tick of ticksWithin(low, high)) {
    parts.push(line(`M${left} ${y(tick)}h-3`, "currentColor", 0.8), text(`${tick}`.replace("-", "−"), left - 6, y(tick) + 3, "end"));
  }
  parts.push(text(cut(data.measure, 32), 10, (top + bottom) / 2, "middle", -90));
  points.forEach((point, place) => {
    const name = data.groups[place];
    if (!isLevel) parts.push(text(cut(name, 20), x(place), bottom + 10, "end", -45));
    else {
      const rows = name.length > 11 ? name.match(/\S.{0,10}(?=\s|$)|\S.{0,10}/gu) : [name];
      const shown = rows.length > 3 ? [...rows.slice(0, 2), cut(rows.slice(2).join(" "), 11)] : rows;
      shown.forEach((row, number) => parts.push(text(row, x(place), bottom + 13 + 10 * number, "middle")));
    }
    if (!point) return;
    const [value, from, to] = point.map(y);
    parts.push(line(`M${x(place) - 3} ${from}h6m-3 0V${to}m-3 0h6`, COLOUR, 1.3));
    parts.push(svgElement("path", { d: `M${x(place) - 2.7} ${value}a2.7 2.7 0 1 0 5.4 0a2.7 2.7 0 1 0 -5.4 0`, fill: COLOUR }));
    if (data.ordered && points[place - 1]) parts.push(line(`M${x(place - 1)} ${y(points[place - 1][0])}L${x(place)} ${value}`, COLOUR, 1.5));
  });
  const look = { fill: "currentColor", "font-size": 8, "font-family": "DejaVu Sans, sans-serif", role: "img", "aria-label": data.measure };
  return withSaveButtons(element("figure", "", element("figcaption", "", word), svgElement("svg", { viewBox: `0 0 ${width} ${height}`, ...look }, ...parts)));
}

function groupCard(name, [uses, documents, rate, point], evidence = {}) {
  const facts = factList([
    ["Uses", `${counted(uses)} in ${counted(documents)} documents, ${counted(rate)} in a million words`],
    [data.measure.replace(/^distance/, "Distance"), point?.some(Boolean) && `${fixed(point[0])} [${fixed(point[1])}, ${fixed(point[2])}]`],
    ["Nearest", evidence.nearest?.map(spelt).join(", ")],
    ["Set apart by", evidence.apart?.map(spelt).join(", ")],
  ]);
  const passages = (evidence.passages ?? []).map(({ id, text }) => element("blockquote", "", text, element("small", "", id)));
  return element("section", "", element("h3", "", name), facts, ...passages);
}

/** Show the whole command that gives a page with this word's neighbours and passages. */
function advice(word, purpose) {
  const { start, python, folder } = data.call;
  const page = `usage-${fileNameOf(word)}.html`;
  const quoted = /^[\p{L}\p{N}_.]+$/u.test(word) ? ` ${word}` : `='${word.replaceAll("'", "'\\''")}'`;
  const command = python
    ? `${start}, words=[${JSON.stringify(word)}], report="${page}", passages=True)`
    : `${start} --words${quoted} --report ${page} --passages`;
  const place = python ? " in Python" : folder ? ` in the folder that holds ${folder}` : "";
  return [element("p", "faint", `${purpose}, run this${place}:`), element("code", "", command)];
}

function describe(record) {
  const [word, [distance, p, q]] = [spelt(record.word), record.figures];
  const points = record.groups.map((group) => group[3]);
  const lacks = !record.evidence ? "For its neighbours and passages" : !record.evidence[0].passages && "For its passages";
  return [
    element("p", "", p ? `${word}: distance ${distance}, p ${p}, q ${q}.` : `${word}: ${distance}.`),
    factList([["Along the axis", record.axis], ["It matches", record.matched]]),
    points.some(Boolean) ? trendFigure(word, points) : "",
    element("div", "cards", ...record.groups.map((group, place) => groupCard(data.groups[place], group, record.evidence?.[place]))),
    ...(p && lacks ? advice(record.word, lacks) : []),
  ];
}

startLookUp(describe, (text) => [
  element("p", "", `“${text}” is not among the ${counted(data.records.length)} words on this page.`),
  ...advice(text, "To test it"),
]);
