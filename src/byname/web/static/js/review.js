// Going through a run's pairs, and deciding them.

import { call } from "./api.js";
import { attempt, byId, el, empty, fill, wideScreen } from "./dom.js";
import { pairInFull, pairLine } from "./pair.js";
import { NO_NAME, number } from "./words.js";

const VIEWS = { doubtful: "Doubtful", links: "Accepted", decided: "Decided", all: "All" };
const NONE = {
  doubtful: "No pair is in doubt",
  links: "No pair was accepted",
  decided: "You have decided no pair yet",
  all: "No two records look like one person",
};
const SAVED = { same: "are the same", different: "are different", undecided: "are undecided again" };
const ALIASES = { arrowright: "j", arrowleft: "k" };
const problem = byId("review-problem");

// `path, view, pairs, more, counts`; the `pair` that is shown; and the decisions that Undo takes back.
let review = null;
let busy = false;

/** One thing at a time, so that a key never decides a pair that has not been shown. */
async function act(work) {
  if (busy || !review) return;
  byId("review").ariaBusy = busy = true;
  await attempt(problem, () => work(review));
  byId("review").ariaBusy = busy = false;
}

async function list(state, view, after = -1) {
  const { pairs, more, counts } = await call("GET", state.path, { parameters: { view, after } });
  Object.assign(state, { view, more, counts, pairs: after < 0 ? pairs : [...state.pairs, ...pairs] });
}

const listMore = (state) => list(state, state.view, state.pairs.at(-1).number);

function mark(state, decided, decision) {
  for (const pair of [...state.pairs, state.pair]) if (pair?.number === decided) pair.decision = decision;
}

async function select(state, wanted) {
  state.pair = wanted === undefined ? null : await call("GET", `${state.path}/${wanted}`);
  if (state.pair) mark(state, wanted, state.pair.decision);
  draw(state);
}

async function showView(state, view) {
  await list(state, view);
  await select(state, (state.pairs.find((pair) => pair.decision === "undecided") ?? state.pairs[0])?.number);
}

async function step(state, forward, fits = () => true) {
  const from = state.pair.number;
  const next = () => state.pairs.find((pair) => pair.number > from && fits(pair));
  while (forward && state.more && !next()) await listMore(state);
  const found = forward ? next() : state.pairs.findLast((pair) => pair.number < from);
  await select(state, found?.number ?? from);
  return Boolean(found);
}

async function save(state, pair, decision) {
  byId("review-saved").textContent = "Saving…";
  const saved = await call("PUT", `${state.path}/${pair.number}/decision`, { json: { decision } }).catch(
    (error) => {
      fill(byId("review-saved"));
      throw new Error(`The decision was not saved. ${error.message}`);
    },
  );
  state.counts = saved.counts;
  mark(state, pair.number, decision);
  byId("review-saved").textContent =
    `Saved: ${pair.left_name ?? NO_NAME} and ${pair.right_name ?? NO_NAME} ${SAVED[decision]}.`;
  return saved.was;
}

async function decide(state, decision) {
  const { pair } = state;
  state.done.push({ pair, was: await save(state, pair, decision) });
  const moved = await step(state, true, (next) => next.decision === "undecided");
  if (!moved) byId("review-saved").append(" No undecided pair follows.");
}

/** Take back the last decision made on this page or, if there is none, the one on the pair that is shown. */
async function undo(state) {
  const { pair, was } = state.done.at(-1) ?? { pair: state.pair, was: "undecided" };
  if (!state.done.length && pair.decision === was)
    return fill(byId("review-saved"), "There is nothing to undo.");
  await save(state, pair, was);
  state.done.pop();
  await select(state, pair.number);
}

const ACTIONS = {
  s: (state) => decide(state, "same"),
  d: (state) => decide(state, "different"),
  u: undo,
  j: (state) => step(state, true),
  k: (state) => step(state, false),
};

function draw(state) {
  if (state !== review) return;
  const choose = (wanted) => act(() => select(state, wanted));
  const tab = ([view, label]) =>
    el(
      "button",
      {
        "aria-pressed": view === state.view,
        "data-focus": view,
        onclick: () => act(() => showView(state, view)),
      },
      `${label} `,
      el("small", number(state.counts[view])),
    );
  const line = (pair) => {
    const current = pair.number === state.pair?.number;
    return el(
      "li",
      pairLine(pair, choose, {
        "aria-current": current,
        tabindex: current ? 0 : -1,
        "data-focus": current || null,
      }),
    );
  };
  const queue = byId("queue");
  fill(byId("review-views"), Object.entries(VIEWS).map(tab));
  fill(queue, state.pairs.map(line));
  fill(byId("pair"), state.pair ? pairInFull(state.pair, choose) : empty(NONE[state.view]));
  byId("queue-more").hidden = !state.more;
  byId("verdicts").hidden = !state.pair;
  byId("review").hidden = false;
  const shown = queue.querySelector('[aria-current="true"]');
  if (shown) {
    const lowest = shown.offsetTop + shown.offsetHeight - queue.clientHeight;
    queue.scrollTop = Math.min(Math.max(queue.scrollTop, lowest), shown.offsetTop);
  }
}

export async function openReview(run) {
  const state = (review = { path: `/api/runs/${run.id}/pairs`, done: [] });
  fill(byId("review-saved"));
  fill(
    byId("decisions-place"),
    "Each decision is saved at once in ",
    el("code", run.decisions),
    ". Downloads and later runs on these files follow them.",
  );
  await list(state, "doubtful");
  await showView(state, ["doubtful", "links"].find((view) => state.counts[view]) ?? "all");
  byId("queue").querySelector('[aria-current="true"]')?.focus({ preventScroll: true });
  if (!wideScreen()) byId("run").scrollIntoView();
}

export function closeReview() {
  review = null;
  byId("review").hidden = true;
}

/** A double click, or a key that is held down, may page through the pairs but not decide them. */
function press(key, repeated) {
  if (review?.pair && (!repeated || "jk".includes(key))) act(ACTIONS[key]);
}

for (const button of byId("verdicts").querySelectorAll("button")) {
  button.addEventListener("click", (event) => press(button.dataset.key, event.detail > 1));
}
byId("queue-more").addEventListener("click", () => act((state) => listMore(state).then(() => draw(state))));

addEventListener("keydown", (event) => {
  const key = ALIASES[event.key.toLowerCase()] ?? event.key.toLowerCase();
  if (!Object.hasOwn(ACTIONS, key) || byId("view-link").hidden || event.target.matches("input, select"))
    return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  press(key, event.repeat);
});

// Another tab may have decided some pairs. The click that brings this one forward must not be lost to `act`.
addEventListener("focus", () => {
  const state = review;
  if (!state?.pair) return;
  attempt(problem, async () => {
    const { counts } = state;
    const fresh = await call("GET", state.path, { parameters: { view: "decided", top: 1000 } });
    if (busy || counts !== state.counts) return;
    const decisions = new Map(fresh.pairs.map((pair) => [pair.number, pair.decision]));
    const covered = (pair) => pair && (!fresh.more || pair.number <= fresh.pairs.at(-1).number);
    const changed = [...state.pairs, state.pair]
      .filter(covered)
      .filter((pair) => pair.decision !== (decisions.get(pair.number) ?? "undecided"));
    for (const pair of changed) pair.decision = decisions.get(pair.number) ?? "undecided";
    state.counts = fresh.counts;
    if (changed.length) draw(state);
  });
});
