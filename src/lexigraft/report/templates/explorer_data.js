"use strict";
// The words and their numbers, and the questions that can be asked of them.

const data = JSON.parse(document.getElementById("data").textContent);
const words = data.words;

function unpacked(text, Kind) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Kind(bytes.buffer);
}

const vectors = unpacked(data.vectors, Int8Array);
const places = unpacked(data.places, Uint16Array);
const families = unpacked(data.families, Uint16Array);
const axes = vectors.length / words.length;
const columns = data.columns.map((column) => ({
  title: column.title,
  rows: unpacked(column.rows, Uint16Array),
  cosines: unpacked(column.cosines, Int8Array),
  linked: unpacked(column.linked, Uint8Array),
}));
const lengths = words.map((_, row) => Math.sqrt(dot(row, vectors.subarray(row * axes))) || 1);

function dot(row, query) {
  let sum = 0;
  for (let axis = 0; axis < axes; axis++) sum += vectors[row * axes + axis] * query[axis];
  return sum;
}

function folded(text) {
  const plain = text.normalize("NFC").trim().replace(/\s+/g, "_").replace(/’/g, "'");
  return ["tr", "az"].includes(data.language) ? plain.toLocaleLowerCase(data.language) : plain.toLowerCase();
}

const keys = words.map(folded);

function label(row) {
  return words[row].replace(/(?<=.)_(?=.)/g, " ");
}

/** The row of a word as it is typed, or else in any case, or -1. */
function find(text) {
  const row = words.indexOf(text.trim());
  return row >= 0 ? row : keys.indexOf(folded(text));
}

/** The commonest words that begin with the text, and then those that hold it. */
function matches(text, count) {
  const key = folded(text);
  const beginning = [];
  const holding = [];
  for (let row = 0; key && row < keys.length && beginning.length < count; row++) {
    const at = keys[row].indexOf(key);
    if (at >= 0) (at ? holding : beginning).push(row);
  }
  return beginning.concat(holding).slice(0, count);
}

/** The rows of a word's own inflected forms, which its neighbours leave out. */
function formsOf(row) {
  return [...families.keys()].filter((other) => other !== row && families[other] === families[row]);
}

function neighbours(column, row) {
  const count = column.rows.length / words.length;
  return Array.from({ length: count }, (_, place) => {
    const at = row * count + place;
    return { row: column.rows[at], score: column.cosines[at] / 100, linked: (column.linked[at >> 3] >> (at & 7)) & 1 };
  });
}

/** The words nearest to b - a + c. */
function analogy(a, b, c, count) {
  const value = (row, axis) => vectors[row * axes + axis] / lengths[row];
  const query = Float32Array.from({ length: axes }, (_, axis) => value(b, axis) - value(a, axis) + value(c, axis));
  const length = Math.hypot(...query) || 1;
  return words
    .map((_, row) => ({ row, score: dot(row, query) / lengths[row] / length }))
    .filter(({ row }) => row !== a && row !== b && row !== c)
    .sort((first, second) => second.score - first.score)
    .slice(0, count);
}
