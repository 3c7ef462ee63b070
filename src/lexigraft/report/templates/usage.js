// Looking up one word's figures and evidence.

const folded = (text) => spelt(text.normalize("NFC").trim()).replace(/\s+/g, " ").toLowerCase();
const records = new Map(data.records.map((record) => [folded(record.word), record]));

function groupCard(group) {
  const facts = [
    ["Uses", `${counted(group.uses)} in ${counted(group.documents)} documents, ${counted(group.per_million)} in a million words`],
    ["From the first group", group.from_first],
    [data.axis, group.axis],
    ["Nearest", group.nearest?.map(spelt).join(", ")],
    ["Set apart by", group.apart?.map(spelt).join(", ")],
  ].filter(([, value]) => value);
  const passages = (group.passages ?? []).map(({ id, text }) => element("blockquote", "", text, element("small", "", id)));
  const items = facts.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  return element("section", "", element("h3", "", group.group), element("dl", "", ...items), ...passages);
}

function show(text) {
  const record = records.get(folded(text));
  byId("query").value = record ? spelt(record.word) : text;
  if (!record) {
    const advice = `“${text}” is not among the ${counted(records.size)} words tested. Name it with --words.`;
    return byId("found").replaceChildren(element("p", "", advice));
  }
  const [distance, p, q] = record.figures;
  const summary = p ? `${spelt(record.word)}: distance ${distance}, p ${p}, q ${q}.` : `${spelt(record.word)}: ${distance}.`;
  const more = p && !record.groups[0].nearest ? ["Name it with --words for its neighbours and passages."] : [];
  const cards = element("div", "figures", ...record.groups.map(groupCard));
  byId("found").replaceChildren(element("p", "", summary), cards, element("p", "faint", ...more));
}

const showAddressed = () => show(addressed().get("word") || data.records[0]?.word || "");

byId("words").append(...data.records.map((record) => new Option(spelt(record.word))));
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  remember({ word: byId("query").value });
  showAddressed();
});
addEventListener("popstate", showAddressed);
showAddressed();
