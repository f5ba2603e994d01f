// The variants that a search reaches, as switches.

import { el, fill } from "./dom.js";
import { linkTo } from "./route.js";
import { agreement, capital, counted, number } from "./words.js";

const FOLDED = 8;
const FIELDS = { given: "given name", surname: "surname" };
const unfolded = new Set();

export function showChips(place, variants, without, toggle) {
  const chip = (key) => ({ variant, kind, count }) =>
    el(
      "button.chip",
      {
        type: "button",
        title: `${capital(agreement(kind))}, in ${counted(count, "record")}`,
        "aria-pressed": !without.has(variant),
        "data-focus": `${key} ${variant}`,
        onclick: () => toggle(variant),
      },
      el("span", capital(variant)),
      " ",
      el("small", number(count)),
    );

  function group([key, listed]) {
    const { field, piece } = listed[0];
    const shown = listed.filter((one, at) => at < FOLDED || unfolded.has(key) || without.has(one.variant));
    const fold = () => {
      if (!unfolded.delete(key)) unfolded.add(key);
      showChips(place, variants, without, toggle);
    };
    const title = `${capital(piece)} as a ${FIELDS[field]}`;
    return el(
      "div.chip-group",
      { role: "group", "aria-label": title },
      el("h2", title, /^[a-z]{2,}$/.test(piece) && el("a", { href: linkTo("names", { name: capital(piece), field }) }, "Explore")),
      shown.map(chip(key)),
      (shown.length < listed.length || unfolded.has(key)) &&
        el(
          "button.quiet.small",
          { type: "button", onclick: fold, "data-focus": key },
          unfolded.has(key) ? "Fewer" : `${listed.length - shown.length} more`,
        ),
    );
  }

  fill(place, [...Map.groupBy(variants, ({ field, piece }) => `${field} ${piece}`)].map(group));
}
