// The name explorer.

import { call, latestOnly } from "./api.js";
import { changeCatalog, showChanges } from "./changes.js";
import { asYouType, attempt, byId, el, empty, fill, report, wideScreen } from "./dom.js";
import { folded } from "./lists.js";
import { linkTo, rememberQuestion, restore, valuesOf } from "./route.js";
import { openFiles } from "./open-files.js";
import { agreement, capital, counted, FIELDS, percent } from "./words.js";

const KINDS = {
  user: "Joined by you",
  spelling: "Spellings",
  nickname: "Nicknames and full forms",
  abbreviation: "Abbreviations",
  translation: "In other languages",
  latin: "Latin",
  inflection: "Endings",
  misreading: "Misreadings",
  wildcard: "Fitting the letters",
  script: "Other scripts and accents",
  exact: "Other spaces and marks",
};
// These are the name itself to every search, and cannot be split from it.
const INSEPARABLE = ["exact", "script", "wildcard"];
const ANYWHERE = "No particular region";
const FOLDED = 8;
const REGIONS_SHOWN = 2;
const form = byId("names-form");
const problem = byId("names-problem");
const nextSignal = latestOnly();

const regionName = (region) => region.split("_").map(capital).join(" ");
const kindName = (kind) => KINDS[kind] ?? capital(kind);

/** The user's own come first, then the kind that has the strongest variant. */
function byKind(variants) {
  return [...Map.groupBy(variants, ({ kind }) => kind)]
    .sort(([a], [b]) => (b === "user") - (a === "user"))
    .map(([kind, listed]) => [kindName(kind), listed]);
}

function byRegion(variants) {
  const regions = [...new Set(variants.flatMap((one) => one.regions))];
  const groups = regions.map((region) => [
    regionName(region),
    variants.filter((one) => one.regions.includes(region)),
  ]);
  return [
    ...groups.sort(([, a], [, b]) => b.length - a.length),
    [ANYWHERE, variants.filter((one) => !one.regions.length)],
  ];
}

function whereUsed({ regions = [] }) {
  const names = regions.map(regionName);
  if (names.length <= REGIONS_SHOWN) return names.join(", ");
  return el("details", el("summary", counted(names.length, "region")), names.join(", "));
}

const change = (action, { name, field }, variant) => changeCatalog(action, { name, variant, field }, reload);

function inFiles(name, field, count) {
  return count > 0 && el("a.borne", { href: linkTo("bearers", { name, field }) }, counted(count, "record"));
}

function groupCard(explored, title, variants, action, aside) {
  const row = (one) =>
    el(
      "li",
      el("a.variant", { href: linkTo("names", { name: one.variant, field: explored.field }) }, one.variant),
      one.strength !== undefined && one.kind !== "wildcard" && el("span.chance", percent(one.strength)),
      el("small", aside(one)),
      inFiles(one.variant, explored.field, one.count),
      !INSEPARABLE.includes(one.kind) &&
        el(
          "button.quiet.small",
          {
            "aria-label": `${capital(action)} ${one.variant}`,
            "data-focus": one.variant,
            onclick: () => change(action, explored, one.variant),
          },
          capital(action),
        ),
    );
  const [shown, more] = folded(
    `${explored.name} ${title}`,
    variants,
    (one, at) => at < FOLDED || (one.count > 0 && at < 3 * FOLDED),
    () => show(explored),
  );
  return (
    variants.length > 0 &&
    el("section.card.group", { "aria-label": title }, el("h3", title), el("ul", shown.map(row)), more)
  );
}

function joinForm(explored) {
  const box = el("input", { required: "", maxlength: 300, spellcheck: false, "data-focus": "join another" });
  const onsubmit = (event) => {
    event.preventDefault();
    change("join", explored, box.value.trim());
  };
  return el(
    "form.controls",
    { onsubmit },
    el("label", `Also written for ${explored.name}`, box),
    el("button", "Join"),
  );
}

function show(explored) {
  const grouping = form.elements.group.value;
  const { name, field, count, variants } = explored;
  const groups = grouping === "region" ? byRegion(variants) : byKind(variants);
  const aside = grouping === "region" ? (one) => agreement(one.kind) : whereUsed;
  fill(
    byId("explored"),
    el(
      "div.explored-head",
      el(
        "div",
        el("h2", { dir: "auto" }, name),
        el(
          "p",
          `Variants of this ${FIELDS[field]}, each with the chance that the two are forms of one name. `,
          openFiles.sources.length > 0 && [
            "In your files: ",
            inFiles(name, field, count) || "none in this spelling",
          ],
        ),
      ),
      joinForm(explored),
    ),
    !variants.length &&
      empty("No variants are known", el("p", "If your records write it another way, join that name above.")),
    el(
      "div.groups",
      groups.map(([title, listed]) => groupCard(explored, title, listed, "split", aside)),
      groupCard(explored, "Less alike, in your files", explored.near, "join", whereUsed),
      groupCard(
        explored,
        "Kept apart by you",
        explored.split.map((variant) => ({ variant })),
        "join",
        whereUsed,
      ),
    ),
  );
}

async function load() {
  const signal = nextSignal();
  const { name, field, group } = valuesOf(form);
  rememberQuestion("names", { name, field, group });
  if (name.trim()) {
    const asked = call("GET", "/api/variants", { parameters: { name, field }, signal });
    asked.catch(() => signal.aborted || fill(byId("explored")));
    return show(await asked);
  }
  const example = (one) => el("a.button", { href: linkTo("names", { name: one }) }, one);
  fill(
    byId("explored"),
    empty(
      "How else was a name written?",
      el("p", "See its variants, count them in your files, and tell byname which belong together."),
      el("div.actions", ["Margaret", "Giuseppe", "Schmidt"].map(example)),
    ),
  );
}

const reload = () => Promise.all([load(), showChanges(reload)]);

export function enter(fromAddress) {
  restore(form, fromAddress);
  report(problem);
  if (wideScreen() || !form.elements.name.value) byId("names-name").focus();
  return attempt(problem, reload);
}

asYouType(form, () => attempt(problem, load));
