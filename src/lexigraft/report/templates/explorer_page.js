// The search box and the lists. Words reach the page only as textContent, so none is taken for markup.

const byId = (id) => document.getElementById(id);
const wordMap = new WordMap(byId("map"), choose);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function wordButton(row) {
  const button = Object.assign(element("button", "word", label(row)), { type: "button", dir: "auto" });
  button.addEventListener("click", () => {
    choose(row);
    byId("word").focus();
  });
  return button;
}

function rankedList(entries) {
  const items = entries.map(({ row, score, linked }) => {
    const mark = linked ? [Object.assign(element("span", "mark", "◆"), { title: "linked in the lexicon" })] : [];
    return element("li", "", wordButton(row), ...mark, element("span", "score", score.toFixed(2)));
  });
  return element("ol", "", ...items);
}

function show(row) {
  const lists = columns.map((column) => neighbours(column, row));
  const titles = columns.map((column) => (columns.length > 1 ? column.title : "nearest"));
  byId("word").textContent = byId("query").value = label(row);
  byId("status").textContent = `Word ${(row + 1).toLocaleString("en")} of ${words.length.toLocaleString("en")}.`;
  byId("matches").replaceChildren();
  const forms = formsOf(row).map(wordButton);
  byId("forms").replaceChildren(...(forms.length ? ["Forms: ", ...forms] : []));
  byId("columns").replaceChildren(
    ...lists.map((list, place) => element("section", "", element("h3", "", titles[place]), rankedList(list))),
  );
  byId("legend").hidden = !lists.flat().some((entry) => entry.linked);
  wordMap.focusOn([row, ...lists[0].map((entry) => entry.row)]);
}

/** The address remembers the word, so that the browser's Back button works. */
function choose(row) {
  show(row);
  location.hash = encodeURIComponent(words[row]);
}

function showAddressed() {
  const row = location.hash ? find(decodeURIComponent(location.hash.slice(1))) : -1;
  if (row >= 0 && byId("word").textContent !== label(row)) show(row);
}

function missing(text) {
  const shown = words.length.toLocaleString("en");
  const rest = data.total > words.length ? ` The vectors have ${data.total.toLocaleString("en")}.` : "";
  return `“${text}” is not among this page's ${shown} words.${rest}`;
}

byId("query").addEventListener("input", () => {
  byId("matches").replaceChildren(...matches(byId("query").value, 8).map(wordButton));
});

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const row = find(byId("query").value);
  if (row >= 0) return choose(row);
  byId("status").textContent = missing(byId("query").value);
  byId("word").textContent = "";
  byId("forms").replaceChildren();
  byId("columns").replaceChildren();
  byId("legend").hidden = true;
});

byId("analogy").addEventListener("submit", (event) => {
  event.preventDefault();
  const texts = ["a", "b", "c"].map((id) => byId(id).value);
  const rows = texts.map(find);
  const unknown = texts[rows.indexOf(-1)];
  byId("answers").replaceChildren(rows.includes(-1) ? missing(unknown) : rankedList(analogy(...rows, 5)));
});

byId("in").addEventListener("click", () => wordMap.zoomBy(1.5));
byId("out").addEventListener("click", () => wordMap.zoomBy(1 / 1.5));
byId("all").addEventListener("click", () => wordMap.showAll());
addEventListener("hashchange", showAddressed);
byId("status").textContent = `${words.length.toLocaleString("en")} words. Type one, or pick one on the map.`;
showAddressed();
