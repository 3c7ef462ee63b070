// The words and their numbers, and the questions that can be asked of them. A word is its row in `words`.

const words = data.words;

function unpacked(text, Kind) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Kind(bytes.buffer);
}

const counts = data.counts && unpacked(data.counts, Uint32Array);
const places = unpacked(data.places, Uint16Array);
// Only these rows have lists and vectors, each in its slot.
const detailed = unpacked(data.detailed, Int32Array);
const slots = new Map(Array.from(detailed, (row, slot) => [row, slot]));
const vectors = unpacked(data.vectors, Int8Array);
const axes = vectors.length / detailed.length;
const lengths = Array.from(detailed, (_, slot) => Math.sqrt(dot(slot, vectors.subarray(slot * axes))) || 1);
const columns = data.columns.map((column) => ({
  ...column,
  rows: unpacked(column.rows, Int32Array),
  cosines: unpacked(column.cosines, Int8Array),
  links: unpacked(column.links, Uint8Array),
}));

const label = (row) => spelt(words[row]);

function dot(slot, query) {
  let sum = 0;
  for (let axis = 0; axis < axes; axis++) sum += vectors[slot * axes + axis] * query[axis];
  return sum;
}

function neighbours(column, slot) {
  const count = column.rows.length / detailed.length;
  return Array.from({ length: count }, (_, place) => slot * count + place)
    .filter((at) => column.rows[at] >= 0)
    .map((at) => ({ row: column.rows[at], score: column.cosines[at] / 100, link: data.kinds[column.links[at] - 1] }));
}

/** The detailed words nearest to b - a + c, which are slots. */
function analogy(a, b, c, count) {
  const value = (slot, axis) => vectors[slot * axes + axis] / lengths[slot];
  const query = Float32Array.from({ length: axes }, (_, axis) => value(b, axis) - value(a, axis) + value(c, axis));
  const length = Math.hypot(...query) || 1;
  return Array.from(detailed, (row, slot) => ({ row, slot, score: dot(slot, query) / lengths[slot] / length }))
    .filter(({ slot }) => slot !== a && slot !== b && slot !== c)
    .sort((first, second) => second.score - first.score)
    .slice(0, count);
}
