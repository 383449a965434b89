"use strict";
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const [filter, count, download] = ["filter", "count", "download"].map((id) => document.getElementById(id));
const entries = Array.from(document.querySelectorAll("article"), (article) => ({
  article,
  text: folded(Array.from(article.querySelectorAll(".text"), (part) => part.textContent).join(" ")),
}));
const chosen = () => Array.from(document.querySelectorAll("input:checked"));
let unsaved = false;

function refresh() {
  const words = folded(filter.value).split(/\s+/);
  let shown = 0;
  for (const { article, text } of entries) {
    const fits = words.every((word) => text.includes(word));
    if (article.hidden === fits) article.hidden = !fits;
    shown += fits;
  }
  const decided = chosen().length;
  count.textContent = `${shown} of ${entries.length} shown` + (decided ? `, ${decided} decided` : "");
  if (download) download.disabled = !decided;
}

// The cells come already quoted, and guarded against formulas.
download?.addEventListener("click", () => {
  const rows = chosen().map((input) => [input.closest("article").dataset.term, input.value]);
  const lines = rows.map((cells) => cells.map((cell) => JSON.parse(cell)).join(",") + "\n");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["term,id,label\n", ...lines], { type: "text/csv" }));
  link.download = "decisions.csv";
  link.click();
  unsaved = false;
});
addEventListener("input", (event) => {
  unsaved ||= event.target !== filter;
  refresh();
});
addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});
addEventListener("pageshow", refresh);
