// Starting a run, and following it until there is something to review.

import { call, latestOnly } from "./api.js";
import { attempt, byId, el, empty, fill } from "./dom.js";
import { downloadButtons } from "./downloads.js";
import { closeReview, openReview } from "./review.js";
import { remember, valuesOf } from "./route.js";
import { labelOf, onShelfChange, shelf } from "./shelf.js";

const POLL_MILLISECONDS = 200;
const TABLES = { links: "Accepted pairs", pairs: "With near misses", groups: "All records, by person" };
const form = byId("link-form");
const problem = byId("link-problem");
const nextSignal = latestOnly();
let shownRun = null;

const titleOf = ({ kind, sources }) =>
  kind === "link" ? sources.map(labelOf).join(" and ") : `Duplicates in ${sources.map(labelOf).join(", ")}`;

function showKind() {
  const linking = form.elements.kind.value === "link";
  byId("link-two").hidden = !linking;
  byId("link-any").hidden = linking;
}

function setForm({ kind, sources, many_to_one = false }) {
  form.elements.kind.value = kind;
  form.elements.many_to_one.checked = many_to_one;
  if (kind === "link") [form.elements.left.value, form.elements.right.value] = sources;
  else
    for (const tick of byId("link-ticks").querySelectorAll("input"))
      tick.checked = sources.includes(tick.value);
  showKind();
}

function listFiles() {
  const files = shelf.sources.filter((file) => file.linkable);
  for (const side of ["left", "right"]) {
    fill(
      form.elements[side],
      files.map(({ source, label }) => el("option", { value: source }, label)),
    );
  }
  const tick = ({ source, label }) =>
    el("label.tick", el("input", { type: "checkbox", name: "within", value: source, checked: "" }), label);
  fill(
    byId("link-ticks"),
    files.length ? files.map(tick) : "An index can only be searched. Open the files themselves.",
  );
  setForm({ kind: files.length > 1 ? "link" : "duplicates", sources: files.map((file) => file.source) });
}

/** How far a step is, if its words say so: "40%", or "round 3 of 12". */
function shareOf(step) {
  const [, part, whole = 100] = step.match(/(\d+)(?:%| of (\d+))$/) ?? [];
  return part ? part / whole : null;
}

function showProgress(run) {
  const stop = () =>
    attempt(problem, async () => {
      nextSignal();
      await call("DELETE", `/api/runs/${run.id}`);
      showNone();
    });
  const [step, meter] = [el("p", { role: "status" }), el("progress", { "aria-label": "This step" })];
  fill(
    byId("run"),
    el(
      "div.card.working",
      el("div.bar-line", el("h2", titleOf(run)), el("button.small", { onclick: stop }, "Stop")),
      step,
      meter,
    ),
  );
  return (text) => {
    step.textContent = `${text}…`;
    if (shareOf(text) === null) meter.removeAttribute("value");
    else meter.value = shareOf(text);
  };
}

function showSummary(run) {
  const tables = Object.entries(TABLES).filter(([table]) => table !== "groups" || run.kind === "duplicates");
  const table = el(
    "select.small",
    { "aria-label": "What to download" },
    tables.map(([value, label]) => el("option", { value }, label)),
  );
  fill(
    byId("run"),
    el(
      "div.bar-line.summary",
      el("div", el("h2", titleOf(run)), el("p", run.summary)),
      el(
        "div.actions",
        table,
        downloadButtons(problem, () => [`/api/runs/${run.id}/download/${table.value}`]),
      ),
    ),
  );
}

function showNone() {
  shownRun = null;
  closeReview();
  remember("link", {});
  fill(
    byId("run"),
    empty(
      "Find the records that are one person",
      el(
        "p",
        "byname weighs names, dates, places and relatives. You decide the doubtful pairs, and your files are not changed.",
      ),
    ),
  );
}

async function follow(run) {
  const signal = nextSignal();
  shownRun = run.id;
  closeReview();
  setForm(run);
  remember("link", { run: run.id });
  const showStep = showProgress(run);
  try {
    while (run.state === "running") {
      showStep(run.step);
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      run = await call("GET", `/api/runs/${run.id}`, { signal });
    }
    if (run.error) throw new Error(run.error);
  } catch (error) {
    if (!signal.aborted) showNone();
    throw error;
  }
  showSummary(run);
  await openReview(run);
}

export function enter(fromAddress) {
  attempt(problem, async () => {
    const runs = await call("GET", "/api/runs");
    const run = runs.find(({ id }) => id === (fromAddress.get("run") ?? shownRun)) ?? runs.at(-1);
    if (!run) showNone();
    else if (run.id === shownRun) remember("link", { run: run.id });
    else await follow(run);
  });
}

onShelfChange(listFiles);
form.addEventListener("change", showKind);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { kind, left, right, many_to_one } = valuesOf(form);
  const sources = kind === "link" ? [left, right].filter(Boolean) : new FormData(form).getAll("within");
  problem.hidden = true;
  attempt(problem, async () => {
    if (!sources.length) throw new Error("No file is chosen. Choose at least one.");
    await follow(
      await call("POST", "/api/runs", { json: { kind, sources, many_to_one: Boolean(many_to_one) } }),
    );
  });
});
