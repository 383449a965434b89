// The reviewer's decisions, with undo, storage and the download.
// A decision is a list of links {node, kind}. The kind is "child" or "synonym" when placing, "match"
// when matching, and a relation or "none" (rejected) when aligning. A null node means no concept.
const NO_CONCEPT = { node: null, kind: "none" };
const storageKey = `lear-fast:${data.key}`;
const undoSteps = [];
let decisions = new Map();
let isStored = true;
let isDownloaded = true;

const linksOf = (entry) => decisions.get(entry.index) ?? [];
const chosenOf = (entry) => linksOf(entry).filter((link) => link.kind !== "none");
// Rejecting one pair leaves open where the source belongs.
const isDecided = (entry) => linksOf(entry).some((link) => link.kind !== "none" || link.node === null);
const defaultKind = (suggestion) => ({ place: "child", match: "match" })[task] ?? suggestion?.relation ?? "exact";

function loadDecisions() {
  decisions = new Map();
  for (const [index, node, kind] of data.known) {
    decisions.set(index, [...(decisions.get(index) ?? []), node === null ? NO_CONCEPT : { node, kind }]);
  }
  try {
    const stored = localStorage.getItem(storageKey);
    if (stored) decisions = new Map(JSON.parse(stored));
  } catch {
    isStored = false;
  }
}

function writeDecisions(changes) {
  for (const [entry, links] of changes) {
    if (links.length) decisions.set(entry.index, links);
    else decisions.delete(entry.index);
  }
  isDownloaded = false;
  try {
    localStorage.setItem(storageKey, JSON.stringify([...decisions]));
    isStored = true;
  } catch {
    isStored = false;
  }
}

// Apply [entry, links] pairs as one step that can be undone.
function decide(changes) {
  undoSteps.push(changes.map(([entry]) => [entry, linksOf(entry)]));
  writeDecisions(changes);
}

// Whether the entry would be its own ancestor under this node, given `pending` choices too.
function makesCycle(entry, node, pending = new Map()) {
  const reached = new Set([node]);
  for (const at of reached) {
    const other = entryOf(at);
    if (other === entry) return true;
    if (other) for (const link of pending.get(other) ?? chosenOf(other)) reached.add(link.node);
  }
  return false;
}

const isAvailable = (node) => !entryOf(node) || chosenOf(entryOf(node)).length > 0 || entryOf(node).existing.length === 1;
const lacksParent = (entry) => chosenOf(entry).some((link) => !isAvailable(link.node));

// Whether an entry is undecided, new to the taxonomy, and at least as sure as the threshold.
function reaches(entry, threshold) {
  const first = entry.suggestions[0];
  const isOpen = !isDecided(entry) && !linksOf(entry).some((link) => link.node === first?.node);
  return first && isOpen && entry.probability >= threshold && !entry.existing.length;
}

// The changes that accept the first suggestion of each entry that reaches the threshold.
// An entry is skipped if its new parent would not be added.
function acceptable(candidates, threshold) {
  const accepted = new Map();
  const waiting = new Map();
  const queue = candidates.filter((entry) => reaches(entry, threshold));
  for (const entry of queue) {
    const { node } = entry.suggestions[0];
    if (!isAvailable(node) && !accepted.has(entryOf(node))) {
      waiting.set(node, [...(waiting.get(node) ?? []), entry]);
    } else if (!makesCycle(entry, node, accepted)) {
      accepted.set(entry, [...linksOf(entry), { node, kind: defaultKind(entry.suggestions[0]) }]);
      queue.push(...(waiting.get(entry.node) ?? []));
    }
  }
  return [...accepted];
}

// The same rule as io/table/values.py: an apostrophe keeps a spreadsheet from running a cell.
const FORMULA = /^'*(?:[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20])/;

function csvCell(value) {
  const text = (FORMULA.test(value) ? "'" : "") + value;
  return /[",;|\t\r\n]|^[\s#]|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function decisionsCsv() {
  const columns = { place: ["row", "add_as", "parent_row"], match: ["row"], align: ["relation", "source_id"] }[task];
  const rows = entries.flatMap((entry) =>
    linksOf(entry).map(({ node, kind }) => {
      const concept = node === null ? ["", ""] : [idOf(node), labelOf(node)];
      const addAs = node === null ? "" : kind;
      const cells = { row: entry.row, add_as: addAs, parent_row: entryOf(node ?? -1)?.row ?? "", relation: kind, source_id: entry.id };
      return [entry.term, ...concept, ...columns.map((name) => cells[name])];
    }),
  );
  return [["term", "id", "label", ...columns], ...rows].map((row) => row.map(csvCell).join(",") + "\n").join("");
}
