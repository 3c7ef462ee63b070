// The search box and the lists. All that is shown follows from the address, so it can be shared, and Back works.

const wordMap = new WordMap(byId("map"), (row) => go({ word: words[row] }));
const ANALOGY = ["a", "b", "c"];
const RARER = `Only ${counted(detailed.length)} words have lists on this page.`;

function go(changes) {
  remember({ ...Object.fromEntries(addressed()), ...changes });
  showAddressed();
  byId(changes.a ? "answers" : "word").scrollIntoView({ block: "nearest" });
}

function wordButton(row) {
  const button = Object.assign(element("button", "word", label(row)), { type: "button", dir: "auto" });
  button.addEventListener("click", () => {
    go({ word: words[row] });
    byId("word").focus();
  });
  return button;
}

function rankedList(entries) {
  const items = entries.map(({ row, score, link }) => {
    const named = element("span", "", wordButton(row), ...(link ? [" ", element("span", "mark", link)] : []));
    return element("li", "", named, element("span", "score", score.toFixed(2)));
  });
  return element("ol", "", ...items);
}

function columnOf(column, list) {
  const entries = list.length ? rankedList(list) : element("p", "faint", "It had no vector then.");
  return element("section", "", element("h3", "", column.title), element("small", "", column.meaning), entries);
}

function usesOf(row) {
  if (!counts) return `Word ${counted(row + 1)} of ${counted(words.length)}.`;
  return counts[row] ? `It occurs ${counted(counts[row])} times.` : "Only a dictionary or glossary has it, and not the text.";
}

function showWord(text) {
  const row = text ? find(text) : -1;
  const slot = slots.get(row);
  const lists = slot === undefined ? [] : columns.map((column) => neighbours(column, slot));
  const forms = (data.forms[slot] ?? []).map(wordButton);
  const offered = text && row < 0 ? offers(text, 8).map(wordButton) : [];
  const passage = data.passages[slot];
  byId("query").value = row < 0 ? text : label(row);
  byId("word").textContent = row < 0 ? "" : label(row);
  byId("matches").replaceChildren();
  byId("status").textContent = statusOf(text, row, offered.length);
  byId("forms").replaceChildren(...(forms.length ? ["Forms: ", ...forms] : offered));
  byId("columns").replaceChildren(...lists.map((list, place) => columnOf(columns[place], list)));
  byId("legend").hidden = !lists.flat().some((entry) => entry.link);
  byId("passage").hidden = !passage;
  byId("passage").replaceChildren(...(passage ? [passage[1], element("small", "", passage[0])] : []));
  wordMap.focusOn(row < 0 ? [] : [row, ...(lists.at(-1) ?? []).map((entry) => entry.row)]);
}

function statusOf(text, row, offered) {
  const among = `${data.isWhole ? "" : "first "}${counted(words.length)} words`;
  if (!text) return `The ${among} of these vectors. Type one, or pick one on the map.`;
  if (row < 0) return `“${text}” is not among the ${among}. ${offered ? "Did you mean:" : "None is spelt like it."}`;
  if (slots.has(row)) return usesOf(row);
  return `${usesOf(row)} ${RARER} For this one, ask lexigraft neighbors, or give explore a higher --limit.`;
}

function showAnalogy(texts) {
  ANALOGY.forEach((id, place) => (byId(id).value = texts[place]));
  if (texts.includes("")) return byId("answers").replaceChildren();
  const found = texts.map((text) => slots.get(find(text)));
  const lacking = texts[found.indexOf(undefined)];
  if (lacking) return byId("answers").replaceChildren(element("p", "", `“${lacking}” has no vector here. ${RARER}`));
  const caution =
    `${spelt(texts[0])} is to ${spelt(texts[1])} as ${spelt(texts[2])} is to these. They are approximate: the page has ` +
    `rounded vectors of ${counted(detailed.length)} words. lexigraft neighbors --positive gives the exact answer.`;
  byId("answers").replaceChildren(rankedList(analogy(...found, 5)), element("p", "faint", caution));
}

function showAddressed() {
  const state = addressed();
  showWord(state.get("word") ?? "");
  showAnalogy(ANALOGY.map((id) => state.get(id) ?? ""));
}

/** Down and Up move between the search box and its suggestions. */
function moveAmongSuggestions(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  if (!byId("matches").children.length) suggest();
  const stops = [byId("query"), ...byId("matches").children];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

function suggest() {
  byId("matches").replaceChildren(...matches(byId("query").value, 8).map(wordButton));
}

function onSubmit(id, changes) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    go(changes());
  });
}

onSubmit("search", () => ({ word: byId("query").value.trim() }));
onSubmit("analogy", () => Object.fromEntries(ANALOGY.map((id) => [id, byId(id).value.trim()])));
byId("query").addEventListener("input", suggest);
for (const id of ["query", "matches"]) byId(id).addEventListener("keydown", moveAmongSuggestions);
byId("in").addEventListener("click", () => wordMap.zoomBy(1.5));
byId("out").addEventListener("click", () => wordMap.zoomBy(1 / 1.5));
byId("all").addEventListener("click", () => wordMap.showAll());
addEventListener("popstate", showAddressed);
showAddressed();
