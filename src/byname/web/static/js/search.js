// Searching as the user types.

import { call, latestOnly } from "./api.js";
import { showChips } from "./chips.js";
import { asYouType, attempt, byId, el, empty, fill, report, wideScreen } from "./dom.js";
import { downloadButtons } from "./downloads.js";
import { resultCard } from "./result.js";
import { remember, restore, valuesOf } from "./route.js";
import { shelf } from "./shelf.js";
import { counted } from "./words.js";

const PAGE = 20;
const MOST = 1000;
const form = byId("search-form");
const nameBox = byId("search-name");
const problem = byId("search-problem");
const nextSignal = latestOnly();
let without = new Set();
let top = PAGE;

const asked = () => ({ ...valuesOf(form), without: [...without] });
const parameters = () => ({ ...asked(), unfinished: true, top });

function welcome() {
  const total = shelf.sources.reduce((sum, file) => sum + file.records, 0);
  return empty(
    `Search ${counted(total, "record")} in ${counted(shelf.sources.length, "file")}`,
    el("p", "Type a name in any spelling. Nicknames, abbreviations, Latin and translations are found too."),
    el(
      "p",
      el("kbd", "?"),
      " stands for a letter that cannot be read, and ",
      el("kbd", "*"),
      " for several.",
    ),
  );
}

function nothingFound() {
  const broaden = () => {
    form.elements.breadth.value = "broad";
    nameBox.focus();
    search();
  };
  return empty(
    "No one was found",
    el(
      "p",
      without.size ? "Some variants are switched off." : "Try fewer names, or * for the doubtful letters.",
    ),
    form.elements.breadth.value !== "broad" && el("button", { onclick: broaden }, "Search more broadly"),
  );
}

function toggle(variant) {
  if (!without.delete(variant)) without.add(variant);
  search();
}

function showMore() {
  top = Math.min(top + 2 * PAGE, MOST);
  search();
}

function show({ results, variants }, otherwise) {
  const full = results.length === top;
  const count = counted(results.length, "record");
  byId("search-status").textContent = results.length ? (full ? `The best ${count}` : count) : "";
  byId("search-downloads").hidden = !results.length;
  showChips(byId("chips"), variants, without, toggle);
  fill(
    byId("results"),
    results.length
      ? el(
          "ol",
          results.map((result) => resultCard(result, results[0].weight)),
        )
      : otherwise,
    full && top < MOST && el("button.more", { onclick: showMore, "data-focus": "more" }, "Show more"),
  );
}

async function search() {
  const signal = nextSignal();
  const { name, breadth, ...details } = valuesOf(form);
  byId("search-more-count").textContent = Object.values(details).filter(Boolean).length || "";
  remember("search", asked());
  byId("results").classList.add("stale");
  await attempt(problem, async () => {
    if (name.trim() && shelf.sources.length) {
      show(await call("GET", "/api/search", { parameters: parameters(), signal }), nothingFound());
    } else {
      show({ results: [], variants: [] }, welcome());
    }
    byId("results").classList.remove("stale");
  });
}

export function enter(fromAddress) {
  restore(form, fromAddress);
  if (fromAddress.size) without = new Set(fromAddress.getAll("without"));
  report(problem);
  nameBox.focus();
  search();
}

asYouType(form, search);
nameBox.addEventListener("input", () => {
  without.clear();
  top = PAGE;
});
byId("search-more").open = wideScreen();
fill(
  byId("search-downloads"),
  downloadButtons(problem, () => ["/api/search", parameters()]),
);
