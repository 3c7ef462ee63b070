// The box that looks up any word of `data.records`. The words in the page's table lead to it too.

const MOST_OFFERED = 6;
const spaced = (text) => text.normalize("NFC").replace(/[\s_]+/g, " ").trim();
const folded = (text) => spaced(text).toLowerCase();

/** Return how many letters must be added, dropped or replaced to turn one text into the other, if at most `most`. */
function editDistance(first, second, most) {
  let same = 0;
  while (same < first.length && first[same] === second[same]) same++;
  const [rest, other] = [first.slice(same), second.slice(same)];
  if (!rest && !other) return 0;
  if (!most || Math.abs(rest.length - other.length) > most) return Infinity;
  return 1 + Math.min(...[[1, 0], [0, 1], [1, 1]].map(([one, two]) => editDistance(rest.slice(one), other.slice(two), most - 1)));
}

/** Make a list of names and values, without those that are empty. */
function factList(facts) {
  const filled = facts.filter(([, value]) => value);
  return element("dl", "", ...filled.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]));
}

/** Make the box work. `describe(record)` and `lacking(text)` give the elements for a word that is there, or is not. */
function startLookUp(describe, lacking) {
  const byKey = (key) => new Map(data.records.map((record) => [key(record.word), record]).reverse());
  const [exact, anyCase] = [byKey(spaced), byKey(folded)];

  function lookUp(word) {
    putInAddress({ word });
    show();
    byId("search").scrollIntoView({ block: "start" });
  }

  function link(word) {
    return Object.assign(element("button", "word", word), { type: "button", onclick: () => lookUp(word) });
  }

  function spellingSuggestions(text) {
    const start = folded(text).slice(0, Math.max(3, text.length - 3));
    const [typed, most] = [folded(text), text.length > 4 ? 2 : 1];
    const cost = (key) => Math.min(editDistance(typed, key, most), key.startsWith(start) ? most + 1 : Infinity);
    const near = [...anyCase].map(([key, record]) => [cost(key), record]).filter(([each]) => each < Infinity);
    const alike = near.sort(([first], [second]) => first - second).slice(0, MOST_OFFERED).map(([, record]) => record);
    const links = alike.flatMap((record) => [link(spelt(record.word)), " · "]).slice(0, -1);
    return links.length ? [element("p", "", "Did you mean: ", ...links)] : [];
  }

  function show() {
    const text = (stateInAddress().get("word") ?? "").trim();
    const record = exact.get(spaced(text)) ?? anyCase.get(folded(text));
    byId("query").value = record ? spelt(record.word) : text;
    byId("found").replaceChildren(...(record ? describe(record) : text ? [...lacking(text), ...spellingSuggestions(text)] : []));
  }

  byId("words").append(...data.records.map((record) => new Option(spelt(record.word))));
  for (const cell of document.querySelectorAll("tbody th")) {
    const text = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT).nextNode();
    if (text && exact.has(spaced(text.data))) text.replaceWith(link(text.data));
  }
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    lookUp(byId("query").value);
  });
  addEventListener("popstate", show);
  show();
}
