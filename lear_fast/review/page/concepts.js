"use strict";
// The embedded data, and search in it. A node is a concept's number or, after those, an entry's.
const data = JSON.parse(document.getElementById("data").textContent);
const { task, entries } = data;
const conceptCount = data.ids.length;
const firstParents = new Int32Array(conceptCount).fill(-1);
for (let at = data.edges.length - 2; at >= 0; at -= 2) firstParents[data.edges[at]] = data.edges[at + 1];
const synonyms = new Map();
data.synonymNodes.forEach((node, at) => {
  if (!synonyms.has(node)) synonyms.set(node, []);
  synonyms.get(node).push(data.synonyms[at]);
});
entries.forEach((entry, index) => Object.assign(entry, { index, node: conceptCount + index }));

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (text) => fold(text).split(/\s+/).filter(Boolean);
const entryOf = (node) => entries[node - conceptCount];
const labelOf = (node) => entryOf(node)?.term ?? data.labels[node];
const idOf = (node) => (entryOf(node) ? entryOf(node).id || entryOf(node).term : data.ids[node]);
const definitionOf = (node) => entryOf(node)?.definition ?? data.definitions[node] ?? "";
const synonymsOf = (node) => entryOf(node)?.synonyms ?? synonyms.get(node) ?? [];

// The labels from a root down to a concept. A new term has no path yet.
function pathOf(node) {
  const nodes = new Set([node]);
  for (let at = firstParents[node]; at >= 0 && !nodes.has(at); at = firstParents[at]) nodes.add(at);
  return Array.from(nodes, labelOf).reverse();
}

let searchIndex;

// The nodes that have every word of the query in a name, the id or the path, best match first.
function searchNodes(query) {
  searchIndex ??= Array.from({ length: conceptCount + (task === "place" ? entries.length : 0) }, (_, node) => ({
    label: fold(labelOf(node)),
    names: fold(["", labelOf(node), idOf(node), ...synonymsOf(node), ""].join("\n")),
  }));
  const words = wordsOf(query).filter((word) => word !== ">");
  const phrase = words.join(" ");
  const found = [];
  searchIndex.forEach(({ label, names }, node) => {
    const missing = words.filter((word) => !names.includes(word));
    if (missing.length === words.length) return;
    const path = missing.length ? fold(pathOf(node).join("\n")) : "";
    if (!missing.every((word) => path.includes(word))) return;
    const tests = [label === phrase, names.includes(`\n${phrase}\n`), label.startsWith(phrase), label.includes(phrase), !missing.length, true];
    const elsewhere = words.filter((word) => !label.includes(word)).length;
    found.push({ node, rank: tests.indexOf(true), elsewhere, length: label.length });
  });
  return found.sort((a, b) => a.rank - b.rank || a.elsewhere - b.elsewhere || a.length - b.length).map(({ node }) => node);
}

function matchesFilter(entry, words) {
  entry.text ??= fold(
    [
      ...[entry.term, entry.id, entry.definition, ...entry.path, ...entry.cells],
      ...(entry.current === null ? [] : pathOf(entry.current)),
      ...entry.suggestions.flatMap(({ node, evidence }) => [idOf(node), ...pathOf(node), ...evidence.map(labelOf)]),
    ].join("\n"),
  );
  return words.every((word) => entry.text.includes(word));
}
