// Drawing. Users' text only ever enters the page as text nodes, through `element`.
const byId = (id) => document.getElementById(id);
const canDecide = task !== "audit";
const MAX_RESULTS = 20;
const MAX_ROWS = 200; // of the list that are in the document at once
const ROW_HEIGHT = 50; // in pixels, as in the style sheet
const KIND_NAMES = { child: "parent", synonym: "synonym of", match: "chosen", none: "rejected" };
// The other ways to choose a concept: a key, a button's text, and what the status line asks for.
const MODES = {
  place: { a: ["add", "+ Parent", "Add or remove a parent"], s: ["synonym", "Synonym", "Make the term a synonym"] },
  match: { a: ["add", "+ Also", "Add or remove a concept"] },
  audit: {},
  align: {
    e: ["exact", "Exact", "The target is the same concept"],
    b: ["broader", "Broader", "The target is more general"],
    n: ["narrower", "Narrower", "The target is more specific"],
    a: ["add", "+ Also", "Add or remove a target"],
    r: ["none", "Reject", "Reject a pair"],
  },
}[task];
const view = { shown: [], current: undefined, results: [], highlighted: 0, mode: undefined };

const number = (value) => value.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.flat().filter(Boolean));
  return made;
}

const isolated = (text, className) => element("bdi", className, text);
const joined = (texts, separator) => texts.flatMap((text, at) => [at && separator, isolated(text)]);

function probabilityBar(probability) {
  const bar = element("span", "probability", probability.toFixed(2));
  bar.style.setProperty("--share", percent(probability));
  return bar;
}

function pathView(node) {
  const path = pathOf(node);
  const above = entryOf(node) ? ["Its own place: ", outcome(entryOf(node))] : joined(path.slice(0, -1), " › ");
  const isPlain = [path.at(-1), path.join(" > ")].includes(idOf(node));
  return [
    element("span", "label", isolated(path.at(-1), "name"), entryOf(node) && element("span", "tag", "new term"), !isPlain && isolated(idOf(node), "id")),
    above.length > 0 && element("span", "path note", ...above),
  ];
}

function outcome(entry) {
  if (!canDecide) return ["now under ", isolated(labelOf(entry.current))];
  const chosen = chosenOf(entry);
  const prefix = ({ kind }) => ({ child: "", match: "", synonym: "synonym of " })[kind] ?? `${kind}: `;
  if (chosen.length) return chosen.flatMap((link, at) => [at && " + ", prefix(link), isolated(labelOf(link.node))]);
  if (isDecided(entry)) return { place: "left out", match: "no concept", align: "no counterpart" }[task];
  if (entry.existing.length) return "already in the taxonomy";
  return entry.suggestions.length ? [isolated(labelOf(entry.suggestions[0].node)), "?"] : "no suggestion";
}

function listRow(entry, position) {
  const state = lacksParent(entry) ? "waiting" : chosenOf(entry).length ? "chosen" : isDecided(entry) ? "dropped" : "open";
  const mark = element("span", "mark", { waiting: "!", chosen: "✓", dropped: "✕" }[state]);
  const text = element("span", "text", isolated(entry.term, "term"), element("span", "outcome", outcome(entry)));
  const row = element("div", `row ${state}`, canDecide && mark, text, probabilityBar(entry.probability));
  Object.assign(row, { id: `entry-${entry.index}`, entry });
  row.setAttribute("role", "option");
  row.setAttribute("aria-selected", entry === view.current);
  row.setAttribute("aria-posinset", position + 1);
  row.setAttribute("aria-setsize", view.shown.length);
  return row;
}

// Only the rows near the screen exist, so a step costs the same for any number of terms.
function drawList(isScrolling = false) {
  const list = byId("list");
  const middle = Math.floor((list.scrollTop + list.clientHeight / 2) / ROW_HEIGHT);
  if (isScrolling && Math.abs(middle - view.middle) < MAX_ROWS / 8) return;
  view.middle = middle;
  const start = Math.max(0, Math.min(middle - MAX_ROWS / 2, view.shown.length - MAX_ROWS));
  const rows = element("div", "", view.shown.slice(start, start + MAX_ROWS).map((entry, at) => listRow(entry, start + at)));
  Object.assign(rows.style, { paddingTop: `${start * ROW_HEIGHT}px`, height: `${view.shown.length * ROW_HEIGHT}px` });
  list.replaceChildren(rows);
  list.setAttribute("aria-activedescendant", view.current ? `entry-${view.current.index}` : "");
}

function scrollToCurrent() {
  const list = byId("list");
  const top = view.shown.indexOf(view.current) * ROW_HEIGHT;
  list.scrollTop = Math.min(Math.max(list.scrollTop, top + 2 * ROW_HEIGHT - list.clientHeight), top - ROW_HEIGHT);
}

function option(node, suggestion, key) {
  const link = linksOf(view.current).find((link) => link.node === node);
  const note = (className, title, texts) => texts.length > 0 && element("span", `${className} note`, title, joined(texts, " · "));
  const tag = link ? (KIND_NAMES[link.kind] ?? link.kind) : suggestion?.relation;
  const [label, path] = pathView(node);
  label.append(...(tag ? [element("span", link ? "tag decided" : "tag", tag)] : []));
  const text = element(
    canDecide ? "button" : "div",
    "choose",
    canDecide && element("kbd", key ? "" : "blank", key),
    suggestion && probabilityBar(suggestion.probability),
    element(
      "span",
      "text",
      [label, path, definitionOf(node) && isolated(definitionOf(node), "definition")],
      note("synonyms", "Also called: ", synonymsOf(node).slice(0, 6)),
      note("evidence", "Evidence: ", suggestion?.evidence.map(labelOf) ?? []),
    ),
  );
  // These lines may be cut short.
  for (const line of text.querySelectorAll(".definition, .synonyms, .evidence")) line.title = line.textContent;
  const buttons = Object.entries(MODES).map(([shortcut, [mode, name, title]]) =>
    Object.assign(element("button", `quiet ${mode}`, name), { mode, title: `${title} (${shortcut})` }),
  );
  const state = !link ? "" : link.kind === "none" ? " rejected" : " selected";
  return Object.assign(element("div", `option${state}`, text, element("span", "modes", buttons)), { node });
}

function drawDetail() {
  const entry = view.current;
  byId("empty").hidden = Boolean(entry);
  byId("detail").hidden = !entry;
  if (!entry) return;
  const cells = data.columns.map((name, at) => [name, entry.cells[at]]).filter(([, cell]) => cell && cell !== entry.definition);
  const facts = ["place", "match"].includes(task) ? [["row", String(entry.row)], ...cells] : [["id", entry.id], ["synonyms", entry.synonyms.join(" · ")]];
  const current = !canDecide && element("div", "choose", probabilityBar(entry.probability), element("span", "text", pathView(entry.current)));
  const header = [
    entry.path.length > 0 && element("p", "note", joined(entry.path, " › ")),
    element("h2", "", isolated(entry.term)),
    entry.definition && element("p", "", isolated(entry.definition)),
    element("p", "facts note", facts.filter(([, value]) => value).map(([name, value]) => element("span", "", isolated(name, "key"), " ", isolated(value)))),
    entry.existing.map((node) => element("p", "flag", "Already in the taxonomy: ", joined(pathOf(node), " › "))),
    lacksParent(entry) && element("p", "flag", "Its parent is a new term that has no parent yet."),
    current && [element("h3", "", "Now under"), element("div", "option current", current)],
  ];
  byId("term").replaceChildren(...header.flat().filter(Boolean));
  const suggested = entry.suggestions.map((suggestion, at) => option(suggestion.node, suggestion, at < 9 && String(at + 1)));
  const searched = linksOf(entry).filter(({ node }) => node !== null && !entry.suggestions.some((s) => s.node === node));
  const options = [...suggested, ...searched.map(({ node }) => option(node))];
  byId("suggestions").replaceChildren(...(options.length ? options : [element("p", "note", "No suggestion.")]));
  if (!canDecide) return;
  byId("none").setAttribute("aria-pressed", linksOf(entry).some((link) => link.node === null));
  byId("clear").disabled = !linksOf(entry).length;
  drawResults();
}

function drawResults() {
  const options = view.results.slice(0, MAX_RESULTS).map((node) => option(node));
  options[view.highlighted]?.classList.add("highlighted");
  const more = view.results.length - options.length;
  const note = more ? `${number(more)} more. Add a word to narrow the search.` : !options.length && byId("search").value.trim() && "Nothing found.";
  byId("found").replaceChildren(...options, ...(note ? [element("p", "note", note)] : []));
}

function bulkChanges() {
  return byId("threshold").validity.valid || byId("threshold").validity.stepMismatch ? acceptable(view.shown, byId("threshold").valueAsNumber) : [];
}

function drawCounts() {
  byId("count").textContent = `${number(view.shown.length)} of ${number(entries.length)} shown`;
  if (!canDecide) return;
  const decided = entries.filter(isDecided);
  byId("decided").textContent = `${number(decided.length)} of ${number(entries.length)} decided`;
  Object.assign(byId("progress"), { max: entries.length || 1, value: decided.length });
  byId("download").disabled = !decisions.size;
  byId("undo").disabled = !undoSteps.length;

  const changes = bulkChanges();
  const wrong = changes.reduce((sum, [entry]) => sum + 1 - entry.probability, 0);
  Object.assign(byId("accept"), { textContent: `Accept ${number(changes.length)}`, disabled: !changes.length });
  byId("estimate").textContent = changes.length ? `about ${percent(1 - wrong / changes.length)} right` : "";
  const blocked = view.shown.filter((entry) => reaches(entry, byId("threshold").valueAsNumber)).length - changes.length;
  byId("blocked").textContent = blocked && byId("threshold").valueAsNumber >= 0 ? `${number(blocked)} more reach the threshold, but their new parent has no place yet` : "";

  // Accepting in bulk agrees with the first suggestion by definition, so it is no evidence.
  const checked = decided.filter((entry) => entry.suggestions.length && !linksOf(entry).some((link) => link.inBulk));
  const agreed = checked.filter((entry) => chosenOf(entry).some((link) => link.node === entry.suggestions[0].node));
  const predicted = checked.reduce((sum, entry) => sum + entry.probability, 0);
  byId("observed").textContent = checked.length
    ? `You chose the first suggestion for ${number(agreed.length)} of the ${number(checked.length)} that you decided one by one; the probabilities predicted ${number(Math.round(predicted))}.`
    : "";

  const waiting = decided.filter(lacksParent).length;
  byId("problems").textContent = [
    waiting && `Marked with "!": ${number(waiting)} under a new term that has no parent yet.`,
    !isStored && "This browser does not store your decisions: download them before you leave.",
  ].filter(Boolean).join(" ");
}

// Redraw everything, with `wanted` as the current entry if it is shown.
function draw(wanted = view.current) {
  const words = wordsOf(byId("filter").value);
  const sign = { unsure: 1, sure: -1, input: 0 }[byId("order").value];
  const onlyUndecided = byId("undecided")?.checked;
  // The current entry stays while it is being edited, as when a second parent is still to come.
  const isListed = (entry) => !onlyUndecided || !isDecided(entry) || (entry === wanted && view.isEditing);
  view.shown = entries.filter((entry) => isListed(entry) && (!words.length || matchesFilter(entry, words)));
  // A source with no counterpart is an answer, not an unsure one, so those come last.
  const isLast = (entry) => task === "align" && !entry.suggestions.length;
  if (sign) view.shown.sort((a, b) => isLast(a) - isLast(b) || sign * (a.probability - b.probability));
  const current = view.shown.includes(wanted) ? wanted : view.shown[0];
  if (current !== view.current) {
    Object.assign(view, { current, results: [], mode: undefined });
    if (canDecide) byId("search").value = "";
    byId("panel").scrollTop = 0;
  }
  const rows = byId("list").firstChild;
  if (rows) rows.style.height = `${view.shown.length * ROW_HEIGHT}px`;
  scrollToCurrent();
  drawList();
  drawDetail();
  drawCounts();
}

function say(...parts) {
  byId("status").replaceChildren(...parts.flat().filter(Boolean));
}
