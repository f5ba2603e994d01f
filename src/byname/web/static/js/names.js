// The name explorer.

import { call, latestOnly } from "./api.js";
import { asYouType, attempt, byId, el, empty, fill, report, toast } from "./dom.js";
import { folded } from "./folding.js";
import { linkTo, remember, restore, valuesOf } from "./route.js";
import { shelf } from "./shelf.js";
import { agreement, capital, counted, FIELDS } from "./words.js";

const KINDS = {
  user: "Joined by you",
  spelling: "Spellings",
  nickname: "Nicknames and full forms",
  abbreviation: "Abbreviations",
  translation: "In other languages",
  latin: "Latin",
  inflection: "Endings",
  misreading: "Misreadings",
  script: "Other scripts and accents",
};
const ANYWHERE = "No particular region";
const FOLDED = 8;
const REGIONS_SHOWN = 2;
const form = byId("names-form");
const problem = byId("names-problem");
const nextSignal = latestOnly();

const regionName = (region) => region.split("_").map(capital).join(" ");
const kindName = (kind) => KINDS[kind] ?? capital(kind);

function byKind(variants) {
  const kinds = new Set([...Object.keys(KINDS), ...variants.map(({ kind }) => kind)]);
  return [...kinds].map((kind) => [kindName(kind), variants.filter((one) => one.kind === kind)]);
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
  const rest = regions.length - REGIONS_SHOWN;
  return regions.slice(0, REGIONS_SHOWN).map(regionName).join(", ") + (rest > 0 ? ` +${rest}` : "");
}

function change(action, { name, field }, variant) {
  return attempt(problem, async () => {
    await call("POST", `/api/catalog/${action}`, { json: { name, variant, field } });
    await load();
    toast(`Saved: ${variant} is now ${action === "join" ? "joined to" : "kept apart from"} ${name}.`);
  });
}

function inFiles(name, field, count) {
  const href = linkTo("search", { name: field === "surname" ? `/${name}/` : name, breadth: "exact" });
  return count > 0 && el("a.borne", { href }, counted(count, "record"));
}

function groupCard(explored, title, variants, action, aside) {
  const row = (one) =>
    el(
      "li",
      el("a.variant", { href: linkTo("names", { name: one.variant, field: explored.field }) }, one.variant),
      el("small", { title: one.regions?.map(regionName).join(", ") }, aside(one)),
      inFiles(one.variant, explored.field, one.count),
      // Names that differ only in accents or alphabet are one name to every search.
      one.kind !== "script" &&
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
    (_, at) => at < FOLDED,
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
          `The likeliest variants of this ${FIELDS[field]}. `,
          shelf.sources.length > 0 && [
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
    el(
      "p.aside",
      "Joins and splits are saved in ",
      el("code", explored.catalog),
      ", and every search and link follows them.",
    ),
  );
}

async function load() {
  const signal = nextSignal();
  const { name, field, group } = valuesOf(form);
  remember("names", { name, field, group });
  if (name.trim()) return show(await call("GET", "/api/variants", { parameters: { name, field }, signal }));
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

export function enter(fromAddress) {
  restore(form, fromAddress);
  report(problem);
  byId("names-name").focus();
  attempt(problem, load);
}

asYouType(form, () => attempt(problem, load));
