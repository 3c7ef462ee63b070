// The search box and the lists. All that is shown follows from the address, so it can be shared, and Back works.

const wordMap = new WordMap(byId("map"), (row) => go({ word: words[row] }));
const ANALOGY = ["a", "b", "c"];
const AMONG = `${data.isWhole ? "" : "first "}${counted(words.length)} words`;
const MOST_OFFERS = 8;
const MOST_FORMS = 10;
// What each part of the page shows. A part is left alone while that is the same, so that what was typed in it stays.
const shown = { word: null, analogy: null };

function go(changes) {
  const part = "word" in changes ? "word" : "analogy";
  putInAddress({ ...Object.fromEntries(stateInAddress()), ...changes });
  shown[part] = null;
  showAddressed();
  byId(part === "word" ? "search" : "answers").scrollIntoView({ block: "nearest" });
}

function wordButton(row, onClick) {
  const button = Object.assign(element("button", "word", label(row)), { type: "button", dir: "auto" });
  button.addEventListener("click", onClick);
  return button;
}

function wordLink(row) {
  return wordButton(row, () => {
    go({ word: words[row] });
    byId("word").focus();
  });
}

/** Return a paragraph with a lead and some buttons, or nothing if there are no buttons. */
function buttonParagraph(lead, buttons) {
  return buttons.length ? [element("p", "choices", element("span", "faint", lead), ...buttons)] : [];
}

/** Return paragraphs that say how a text was read, or that it was not found, and what else may have been meant. */
function reading(text, { row, note, isGuess }, button) {
  const others = row < 0 || isGuess ? spellingSuggestions(text, MOST_OFFERS).filter((other) => other !== row) : [];
  const said = row < 0 ? `“${text}” is not among the ${AMONG}.${others.length ? "" : " None is spelt like it."}` : note;
  const lines = said ? [element("p", row < 0 || isGuess ? "notice" : "faint", said)] : [];
  return [...lines, ...buttonParagraph(row < 0 ? "Did you mean:" : "Or did you mean:", others.map((other) => button(other)))];
}

function rankedList(entries) {
  const items = entries.map(({ row, score, link }) => {
    const named = element("span", "", wordLink(row), ...(link ? [" ", element("span", "mark", link)] : []));
    return element("li", "", named, element("span", "score", score.toFixed(2)));
  });
  return element("ol", "", ...items);
}

function columnOf({ title, entries }) {
  const list = entries.length ? rankedList(entries) : element("p", "faint", "It has no neighbours here.");
  return element("section", "", element("h3", "", title), list);
}

function usesOf(row) {
  if (!counts) return `Word ${counted(row + 1)} of ${counted(words.length)}.`;
  if (!counts[row]) return "Only a dictionary or glossary has it, and not the text.";
  return counts[row] === 1 ? "It occurs once." : `It occurs ${counted(counts[row])} times.`;
}

function legendOf(row, lists) {
  const short = `This rarer word has a short list, from the ${counted(detailed.length)} main words.`;
  const hasLinks = lists.some(({ entries }) => entries.some((entry) => entry.link));
  const links = hasLinks ? " A tag names the link that a lexicon has between the two words." : "";
  return `${isDetailed[row] ? data.explanation : short} A number is a cosine, and 1 is the nearest.${links}`;
}

function showWord(text) {
  const found = find(text);
  const { row } = found;
  const lists = row < 0 ? [] : listsOf(row);
  const passage = isDetailed[row] && data.passages[slots[row]];
  const welcome = `The ${AMONG} of these vectors. Type one, or pick one on the map.`;
  byId("query").value = row < 0 || found.note ? text : label(row);
  byId("matches").replaceChildren();
  byId("status").replaceChildren(...(text ? reading(text, found, wordLink) : [element("p", "faint", welcome)]));
  byId("word").textContent = row < 0 ? "" : label(row);
  byId("uses").textContent = row < 0 ? "" : usesOf(row);
  byId("forms").replaceChildren(...(row < 0 ? [] : buttonParagraph("Forms:", formsOf(row, MOST_FORMS).map(wordLink))));
  byId("columns").replaceChildren(...lists.map(columnOf));
  byId("legend").textContent = row < 0 ? "" : legendOf(row, lists);
  byId("passage").hidden = !passage;
  byId("passage").replaceChildren(...(passage ? [passage[1], element("small", "", passage[0])] : []));
  wordMap.focusOn(row < 0 ? [] : [row, ...lists.at(-1).entries.map((entry) => entry.row)]);
}

function typedAnalogy() {
  return Object.fromEntries(ANALOGY.map((id) => [id, byId(id).value.trim()]));
}

function showAnalogy(texts) {
  ANALOGY.forEach((id, place) => (byId(id).value = texts[place]));
  if (texts.includes("")) return byId("answers").replaceChildren();
  const found = texts.map(find);
  const rows = found.map(({ row }) => row);
  const parts = ANALOGY.flatMap((id, place) =>
    reading(texts[place], found[place], (row) => wordButton(row, () => go({ ...typedAnalogy(), [id]: label(row) }))),
  );
  for (const row of rows.filter((each) => each >= 0 && !isDetailed[each])) {
    const reason = `“${label(row)}” is too rare for an analogy here: the page has vectors of ${counted(detailed.length)} words.`;
    parts.push(element("p", "notice", reason, " Try a commoner word, or give explore a higher --limit."));
  }
  if (rows.every((row) => isDetailed[row])) {
    const [a, b, c] = rows.map(label);
    const caution = "The answers are approximate, since the page's vectors are rounded.";
    parts.push(element("p", "", `${a} is to ${b} as ${c} is to:`), rankedList(analogy(...rows, 5)));
    parts.push(element("p", "faint", caution));
  }
  byId("answers").replaceChildren(...parts);
}

function showAddressed() {
  const state = stateInAddress();
  const [word, ...texts] = ["word", ...ANALOGY].map((name) => state.get(name) ?? "");
  if (word !== shown.word) showWord(word);
  if (JSON.stringify(texts) !== shown.analogy) showAnalogy(texts);
  Object.assign(shown, { word, analogy: JSON.stringify(texts) });
}

/** Move the focus between the search box and its suggestions, on the keys Down and Up. */
function moveAmongSuggestions(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  if (!byId("matches").children.length) suggest();
  const stops = [byId("query"), ...byId("matches").children];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

function suggest() {
  byId("matches").replaceChildren(...matches(byId("query").value, MOST_OFFERS).map(wordLink));
}

function onSubmit(id, changes) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    go(changes());
  });
}

onSubmit("search", () => ({ word: byId("query").value.trim() }));
onSubmit("analogy", typedAnalogy);
byId("query").addEventListener("input", suggest);
for (const id of ["query", "matches"]) byId(id).addEventListener("keydown", moveAmongSuggestions);
byId("in").addEventListener("click", () => wordMap.zoomStep(ZOOM_STEP));
byId("out").addEventListener("click", () => wordMap.zoomStep(1 / ZOOM_STEP));
byId("all").addEventListener("click", () => wordMap.showAll());
addEventListener("popstate", showAddressed);
showAddressed();
