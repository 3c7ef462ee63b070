// From what was typed to a word: as it is, in any case, without its marks, or by the nearest spellings.

function folded(text) {
  const plain = text.normalize("NFC").trim().replace(/\s+/g, "_").replace(/’/g, "'");
  return ["tr", "az"].includes(data.language) ? plain.toLocaleLowerCase(data.language) : plain.toLowerCase();
}

/** Without accents, possessives and punctuation, so that Sjögren's syndrome meets sjogren_syndrome. */
function loosened(key) {
  return key.normalize("NFD").replace(/'s(?![\p{L}])|[\u0300-\u036f]|[^\p{L}\p{N}\p{M}\p{S}]/gu, "") || key;
}

const keys = words.map(folded);
const looseKeys = keys.map(loosened);

/** A word's row, or -1. */
function find(text) {
  const key = folded(text);
  const tries = [[words, text.trim()], [keys, key], [keys, key.replace(/^[("'“]+|[.,;:!?)"'”]+$/g, "")], [looseKeys, loosened(key)]];
  for (const [list, wanted] of tries) {
    const row = wanted ? list.indexOf(wanted) : -1;
    if (row >= 0) return row;
  }
  return -1;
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

/** Levenshtein's distance, or Infinity as soon as it must be above `most`. */
function edits(first, second, most) {
  if (Math.abs(first.length - second.length) > most) return Infinity;
  const costs = [];
  for (let column = 0; column <= second.length; column++) costs.push(column);
  for (let line = 1; line <= first.length; line++) {
    let diagonal = costs[0];
    let least = (costs[0] = line);
    for (let column = 1; column <= second.length; column++) {
      const replacing = diagonal + (first[line - 1] === second[column - 1] ? 0 : 1);
      diagonal = costs[column];
      costs[column] = Math.min(replacing, diagonal + 1, costs[column - 1] + 1);
      least = Math.min(least, costs[column]);
    }
    if (least > most) return Infinity;
  }
  return costs[second.length];
}

/** What may have been meant: the nearest spellings, and then a term's own words. */
function offers(text, count) {
  const key = loosened(folded(text)).slice(0, 60);
  const most = key.length > 5 ? 2 : 1;
  const near = [];
  looseKeys.forEach((other, row) => {
    const distance = edits(key, other, most);
    if (distance <= most) near.push({ row, distance });
  });
  near.sort((first, second) => first.distance - second.distance);
  const parts = text.trim().split(/\s+/).slice(0, 8).map(find).filter((row) => row >= 0);
  return [...new Set([...near.slice(0, count).map(({ row }) => row), ...parts, ...matches(text, count)])].slice(0, count);
}
