// From what was typed to a word: as it is, in any case, without its marks, or by the nearest spellings.

function folded(text) {
  const plain = text.normalize("NFC").trim().replace(/\s+/g, "_").replace(/’/g, "'");
  return ["tr", "az"].includes(data.language) ? plain.toLocaleLowerCase(data.language) : plain.toLowerCase();
}

/** Remove accents, possessives and punctuation, so that Sjögren's syndrome meets sjogren_syndrome. */
function withoutMarks(key) {
  return key.normalize("NFD").replace(/'s(?![\p{L}])|[\u0300-\u036f]|[^\p{L}\p{N}\p{M}\p{S}]/gu, "") || key;
}

const keys = words.map(folded);
const looseKeys = keys.map(withoutMarks);

/** Return the terms that begin with all the text's words, the commonest first. Hyphens count as spaces. */
function termsBeginning(text) {
  const wanted = folded(text).split(/[-_]/).map(withoutMarks);
  const start = wanted.join("");
  return words.map((_, row) => row).filter((row) => {
    if (!looseKeys[row].startsWith(start) || !keys[row].includes("_")) return false;
    const own = keys[row].split(/[-_]/).map(withoutMarks);
    return own.length > wanted.length && wanted.every((word, place) => word === own[place]);
  });
}

/**
 * Find the word that was typed. Return its `row`, or -1, and a `note` if it is spelt otherwise than the text.
 * `isGuess` says that more than letter case was changed, so that the reader may have meant another word.
 */
function find(text) {
  const [typed, key] = [text.trim(), folded(text)];
  const rowIn = (list, wanted) => (wanted ? list.indexOf(wanted) : -1);
  const first = (...rows) => rows.find((row) => row >= 0) ?? -1;
  let row = first(rowIn(words, typed), rowIn(words, typed.replace(/\s+/g, "_")));
  if (row >= 0 || !key) return { row };
  if ((row = rowIn(keys, key)) >= 0) return { row, note: `“${typed}” was read as “${label(row)}”.` };
  const guessed = (reason) => ({ row, isGuess: true, note: `“${typed}” is not among the words, so ${reason}.` });
  row = first(rowIn(keys, key.replace(/^[("'“]+|[.,;:!?)"'”]+$/g, "")), rowIn(looseKeys, withoutMarks(key)));
  if (row >= 0) return guessed(`it was read as “${label(row)}”`);
  const terms = termsBeginning(typed);
  if (terms.length !== 1) return { row };
  [row] = terms;
  return guessed(`it was read as “${label(row)}”, the one term that begins so`);
}

/** Return the commonest words that begin with the text, and then those that hold it. */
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

/** Return Levenshtein's distance, or Infinity as soon as it must be above `most`. */
function editDistance(first, second, most) {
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

/** Return what may have been meant: terms that begin so, near spellings, longer words, and last the text's own words. */
function spellingSuggestions(text, count) {
  const key = withoutMarks(folded(text)).slice(0, 60);
  const most = key.length > 5 ? 2 : 1;
  const near = [];
  looseKeys.forEach((other, row) => {
    const distance = editDistance(key, other, most);
    if (distance <= most) near.push({ row, distance });
  });
  near.sort((first, second) => first.distance - second.distance);
  const parts = text.trim().split(/\s+/).slice(0, 8).map((part) => keys.indexOf(folded(part))).filter((row) => row >= 0);
  const nearest = near.slice(0, count / 2).map(({ row }) => row);
  return [...new Set([...termsBeginning(text), ...nearest, ...matches(text, count / 2), ...parts])].slice(0, count);
}
