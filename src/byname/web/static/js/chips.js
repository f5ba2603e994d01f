// The variants that a search reaches, as switches.

import { el, fill, wideScreen } from "./dom.js";
import { folded } from "./lists.js";
import { linkTo } from "./route.js";
import { agreement, capital, FIELDS, number } from "./words.js";

// On a narrow screen the chips stand above the results, and must leave room for them.
const fewest = () => (wideScreen() ? 8 : 2);

export function showChips(place, variants, without, toggle) {
  const chip =
    (key) =>
    ({ variant, written, kind, count }) =>
      el(
        "button.chip",
        {
          type: "button",
          "aria-pressed": !without.has(variant),
          "data-focus": `${key} ${variant}`,
          onclick: () => toggle(variant),
        },
        el("span", written),
        " ",
        el("small", kind === "exact" ? number(count) : `${agreement(kind)}, ${number(count)}`),
      );

  function group([key, listed]) {
    const { field, piece } = listed[0];
    const redraw = () => showChips(place, variants, without, toggle);
    const [shown, more] = folded(key, listed, (one, at) => at < fewest() || without.has(one.variant), redraw);
    const title = `${capital(piece)} as a ${FIELDS[field]}`;
    return el(
      "div.chip-group",
      { role: "group", "aria-label": title },
      el(
        "h2",
        title,
        /^[a-z]{2,}$/.test(piece) &&
          el("a", { href: linkTo("names", { name: capital(piece), field }) }, "Explore"),
      ),
      shown.map(chip(key)),
      more,
    );
  }

  fill(
    place,
    [...Map.groupBy(variants, ({ field, piece }) => `${field} ${piece}`)].map(group),
    variants.length > 0 &&
      wideScreen() &&
      el("small", "The numbers count records. Press a name to leave it out."),
  );
}
