// The words and their numbers, and the questions that can be asked of them. A word is its row in `words`.

const words = data.words;

function decodeArray([kind, text]) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new { int8: Int8Array, uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array }[kind](bytes.buffer);
}

function decodeColumn(column) {
  return { ...column, rows: decodeArray(column.rows), cosines: decodeArray(column.cosines), links: decodeArray(column.links) };
}

const counts = data.counts && decodeArray(data.counts);
const [places, family, isGrammar] = [data.places, data.family, data.isGrammar].map(decodeArray);
// A detailed word has full lists and a vector, and any other a short list. Its slot is its place among its own kind.
const isDetailed = decodeArray(data.isDetailed);
const [rarer, detailed] = [[], []];
const slots = Array.from(isDetailed, (is, row) => (is ? detailed : rarer).push(row) - 1);
const vectors = decodeArray(data.vectors);
const axes = vectors.length / detailed.length;
const lengths = detailed.map((_, slot) => Math.sqrt(dot(slot, vectors.subarray(slot * axes))) || 1);
const columns = data.columns.map(decodeColumn);
const shortLists = decodeColumn(data.shortLists);

const label = (row) => spelt(words[row]);

function dot(slot, query) {
  let sum = 0;
  for (let axis = 0; axis < axes; axis++) sum += vectors[slot * axes + axis] * query[axis];
  return sum;
}

/** Return a word's lists of neighbours, each with its title. The last is from the finished vectors. */
function listsOf(row) {
  return (isDetailed[row] ? columns : [shortLists]).map(({ title, length, rows, cosines, links }) => ({
    title,
    entries: Array.from({ length }, (_, place) => slots[row] * length + place)
      .filter((at) => rows[at])
      .map((at) => ({ row: rows[at] - 1, score: cosines[at] / 100, link: data.kinds[links[at] - 1] })),
  }));
}

/** Return a word's other inflected forms, the commonest first. */
function formsOf(row, count) {
  const forms = [];
  for (let other = 0; other < words.length && forms.length < count; other++) {
    if (family[other] === family[row] && other !== row) forms.push(other);
  }
  return forms;
}

/** Return the detailed words nearest to b - a + c, which are detailed words too. */
function analogy(a, b, c, count) {
  const value = (row, axis) => vectors[slots[row] * axes + axis] / lengths[slots[row]];
  const query = Float32Array.from({ length: axes }, (_, axis) => value(b, axis) - value(a, axis) + value(c, axis));
  const length = Math.hypot(...query) || 1;
  return detailed
    .map((row, slot) => ({ row, score: dot(slot, query) / lengths[slot] / length }))
    .filter(({ row }) => row !== a && row !== b && row !== c)
    .sort((first, second) => second.score - first.score)
    .slice(0, count);
}
