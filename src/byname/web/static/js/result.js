// One result of a search.

import { bar, el } from "./dom.js";
import { labelOf } from "./shelf.js";
import { agreement, capital, event, EVENTS, NO_NAME, pieces, RELATIVES, signed } from "./words.js";

function highlighted(spans) {
  return spans.map((span) =>
    span.agreement
      ? el(
          span.agreement === "exact" ? "mark.exact" : "mark",
          { title: agreement(span.agreement) },
          span.text,
        )
      : span.text,
  );
}

function reason(term) {
  const subject = term.comparison === "fields" ? "Name" : capital(term.comparison);
  const ownName = ["given name", "surname"].includes(term.comparison);
  const named = [!ownName && subject, pieces(term, "→")].filter(Boolean).join(" ");
  return el(
    term.weight < 0 ? "li.against" : "li",
    { title: `${subject}: ${signed(term.weight)}` },
    `${named}: `,
    el("b", agreement(term.agreement)),
  );
}

const fact = (label, value) => value.length > 0 && el("div", el("dt", label), el("dd", value));

export function resultCard(result, bestWeight) {
  return el(
    "li.result.card",
    el(
      "div.result-head",
      el("h2", { dir: "auto" }, result.name ? highlighted(result.spans.name) : NO_NAME),
      el("span.origin", `${labelOf(result.source)} · ${result.id}`),
      el(
        "span.weight",
        { title: "The weight of the evidence: each point doubles the odds" },
        bar(bestWeight > 0 ? result.weight / bestWeight : 0, "for"),
        el("span.bits", signed(result.weight)),
      ),
    ),
    el(
      "dl.facts",
      Object.entries(EVENTS).map(([name, label]) => fact(label, event(result, name))),
      Object.entries(RELATIVES).map(([name, label]) => fact(label, highlighted(result.spans[name]))),
    ),
    el("ul.reasons", { "aria-label": "Why it was found" }, result.terms.map(reason)),
  );
}
