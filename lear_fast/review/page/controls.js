// What the mouse and the keyboard do.
const on = (id, type, handler) => byId(id)?.addEventListener(type, handler);

function goTo(entry, isEditing = false) {
  view.isEditing = isEditing;
  draw(entry);
}

function move(step) {
  const position = Math.max(0, Math.min(view.shown.indexOf(view.current) + step, view.shown.length - 1));
  goTo(view.shown[position]);
}

function record(links, stay) {
  const entry = view.current;
  const next = view.shown[view.shown.indexOf(entry) + 1];
  decide([[entry, links]]);
  view.mode = undefined;
  goTo(stay ? entry : (next ?? entry), stay);
  say(isolated(entry.term), ": ", isDecided(entry) ? outcome(entry) : links.length ? "pair rejected" : "undecided");
  byId("list").focus();
}

// Link the current entry to a node. Without a mode, that replaces what was chosen before.
function choose(node, mode = view.mode) {
  const entry = view.current;
  if (!entry || node === undefined) return;
  const suggestion = entry.suggestions.find((suggestion) => suggestion.node === node);
  const before = linksOf(entry).find((link) => link.node === node);
  const others = linksOf(entry).filter((link) => link !== before && link.kind !== "synonym");
  if (mode === "none") return record([...others, ...(before?.kind === "none" ? [] : [{ node, kind: "none" }])], true);
  if (mode === "add" && before && !["none", "synonym"].includes(before.kind)) return record(others, true);
  if (makesCycle(entry, node)) {
    return say(isolated(labelOf(node)), " is under ", isolated(entry.term), ", so it cannot also be above it.");
  }
  const kept = others.filter((link) => link.node !== null && (mode === "add" || link.kind === "none"));
  record([...kept, { node, kind: mode && mode !== "add" ? mode : defaultKind(suggestion) }], mode === "add");
}

function chooseNone() {
  if (view.current) record([...linksOf(view.current).filter((link) => link.kind === "none" && link.node !== null), NO_CONCEPT]);
}

function clear() {
  if (view.current && linksOf(view.current).length) record([], true);
}

function undo() {
  const changes = undoSteps.pop();
  if (!changes) return;
  writeDecisions(changes);
  goTo(changes.length === 1 ? changes[0][0] : view.current, changes.length === 1);
  say("Undone: ", changes.length === 1 ? isolated(changes[0][0].term) : `${number(changes.length)} decisions`);
}

function acceptAll() {
  const changes = bulkChanges();
  if (!changes.length) return;
  for (const [, links] of changes) links.at(-1).inBulk = true;
  decide(changes);
  goTo(view.current);
  say(`Accepted ${number(changes.length)}.`);
  byId("list").focus();
}

function download() {
  if (!decisions.size) return;
  const href = URL.createObjectURL(new Blob([decisionsCsv()], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "decisions.csv" }).click();
  isDownloaded = true;
}

function setMode(key) {
  const [mode, , request] = MODES[key] ?? [];
  view.mode = mode;
  say(mode && `${request}: press its number, or / to search. Esc cancels.`);
}

function searchKey(key) {
  if (key === "Enter") return choose(view.results[view.highlighted]);
  const last = Math.min(view.results.length, MAX_RESULTS) - 1;
  view.highlighted = Math.max(0, Math.min(view.highlighted + (key === "ArrowDown" ? 1 : -1), last));
  drawResults();
  document.querySelector(".highlighted")?.scrollIntoView({ block: "nearest" });
}

function cancel() {
  setMode();
  if (canDecide && view.current) {
    byId("search").value = "";
    view.results = [];
    drawResults();
  }
  byId("list").focus();
}

function focusBox(id) {
  byId(id).focus();
  byId(id).select();
}

const BROWSING_KEYS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  j: () => move(1),
  k: () => move(-1),
  PageDown: () => move(10),
  PageUp: () => move(-10),
  Home: () => move(-Infinity),
  End: () => move(Infinity),
  f: () => focusBox("filter"),
  "?": () => byId("help").showModal(),
};
const DECIDING_KEYS = {
  ...Object.fromEntries(Array.from("123456789", (key) => [key, () => choose(view.current?.suggestions[key - 1]?.node)])),
  ...Object.fromEntries(Object.keys(MODES).map((key) => [key, () => setMode(key)])),
  Enter: () => choose(view.current?.suggestions[0]?.node),
  0: chooseNone,
  c: clear,
  u: undo,
  d: download,
  o: () => byId("undecided").click(),
  t: () => focusBox("threshold"),
  "/": () => focusBox("search"),
};

// The action for a key, or nothing if the browser should handle it.
function keyAction({ key, target, ctrlKey, metaKey, altKey, shiftKey, repeat, isComposing }) {
  if (isComposing || altKey || document.querySelector("dialog[open]")) return;
  if (key === "Escape") return cancel;
  if (target.id === "search" && ["Enter", "ArrowDown", "ArrowUp"].includes(key)) return () => searchKey(key);
  if (target.id === "threshold" && key === "Enter") return acceptAll;
  if (target.id === "filter" && key === "Enter") return () => byId("list").focus();
  if (target.matches("input:not([type=checkbox]), select") || (key === "Enter" && target.matches("button"))) return;
  if (ctrlKey || metaKey) return canDecide && key === "z" && !shiftKey ? undo : undefined;
  // A key that is held down must not decide a run of terms unseen.
  return BROWSING_KEYS[key] ?? (canDecide && !repeat ? DECIDING_KEYS[key] : undefined);
}

addEventListener("keydown", (event) => {
  const action = keyAction(event);
  if (!action) return;
  event.preventDefault();
  action();
});
on("list", "scroll", () => drawList(true));
on("list", "click", ({ target }) => target.closest(".row") && goTo(target.closest(".row").entry));
on("detail", "click", ({ target, detail }) => {
  // The second click of a double click would land on the next term.
  const button = detail < 2 && target.closest(".option button");
  if (button) choose(button.closest(".option").node, button.mode);
});
on("search", "input", () => {
  view.results = searchNodes(byId("search").value).filter((node) => node !== view.current.node);
  view.highlighted = 0;
  drawResults();
  byId("found").firstChild?.scrollIntoView({ block: "nearest" });
});
on("filter", "input", () => goTo(view.current));
on("undecided", "change", () => goTo(view.current));
on("order", "change", () => (goTo(null), byId("list").focus()));
on("threshold", "input", drawCounts);
on("none", "click", ({ detail }) => detail < 2 && chooseNone());
on("clear", "click", clear);
on("accept", "click", acceptAll);
on("undo", "click", undo);
on("download", "click", download);
on("show-help", "click", () => byId("help").showModal());
on("show-accuracy", "click", () => byId("accuracy").showModal());
// The same page in another tab shares the stored decisions, and must not overwrite them.
addEventListener("storage", ({ key }) => key === storageKey && (loadDecisions(), draw()));
addEventListener("beforeunload", (event) => !isStored && !isDownloaded && event.preventDefault());

loadDecisions();
draw();
if (decisions.size) {
  goTo(view.shown.find((entry) => !isDecided(entry)));
  say("Your earlier decisions were restored.");
}
byId("list").focus();
