// What the page of `compare` shows for a word that is looked up: its line of the table, whatever its rank.

function describe(record) {
  const rank = record.rank ? `: number ${counted(record.rank)} of ${counted(data.records.length)}` : "";
  const neighbours = record.neighbours.map((rows) => rows.map((row) => spelt(data.records[row].word)).join(", "));
  const cells = [...record.cells, ...neighbours];
  return [element("h3", "", spelt(record.word) + rank), factList(data.headings.map((name, place) => [name, cells[place]]))];
}

startLookUp(describe, (text) => [element("p", "", `“${text}” is not among the ${counted(data.records.length)} words that both sets have.`)]);
