// Long lists: a page at a time, so that only that page is ever in the document, or folded to their start.

import { asYouType, el, fill } from "./dom.js";
import { number } from "./words.js";

export const PAGE = 50;

/** "51–100 of 9,400" between two buttons. `turn` is given the page to go to, from 0. */
export function pager(offset, total, turn) {
  const page = Math.floor(offset / PAGE);
  const button = (to, label, sign) =>
    el(
      "button.quiet.small",
      {
        "aria-label": label,
        "aria-disabled": to < 0 || to * PAGE >= total,
        "data-focus": label,
        "data-repeats": "",
        onclick: () => to >= 0 && to * PAGE < total && turn(to),
      },
      sign,
    );
  return (
    total > PAGE &&
    el(
      "div.pager",
      button(page - 1, "Previous page", "‹"),
      el("small", `${number(offset + 1)}–${number(Math.min(offset + PAGE, total))} of ${number(total)}`),
      button(page + 1, "Next page", "›"),
    )
  );
}

/**
 * Fill `place` with tabs for the `views`, a filter and a paged list of `things`. `change` is given the `view`, the
 * `words` or the `page` that the user asks for. Gives the function that draws it.
 */
export function filteredList(place, things, views, change) {
  const tabs = el("div.views", { role: "group", "aria-label": `${things} to show` });
  const box = el("input", {
    type: "search",
    maxlength: 300,
    placeholder: "Filter by name or id",
    "aria-label": `Filter ${things.toLowerCase()}`,
  });
  const [form, list, foot] = [el("form.filter", box), el("ol", { "aria-label": things }), el("div")];
  asYouType(form, () => change({ words: box.value }));
  fill(place, tabs, form, list, foot);
  let shownOffset = 0;

  return ({ view, words, counts, offset, total }, lines) => {
    const tab = ([name, label]) =>
      el(
        "button",
        { "aria-pressed": name === view, "data-focus": name, onclick: () => change({ view: name }) },
        `${label} `,
        el("small", number(counts[name])),
      );
    if (document.activeElement !== box) box.value = words;
    const scrolled = offset === shownOffset ? list.scrollTop : 0;
    shownOffset = offset;
    fill(tabs, Object.entries(views).map(tab));
    fill(
      list,
      lines.length ? lines.map((line) => el("li", line)) : words && el("li.none", "None here has that name."),
    );
    fill(
      foot,
      pager(offset, total, (page) => change({ page })),
    );
    const current = list.querySelector('[aria-current="true"]');
    const lowest = current && current.offsetTop + current.offsetHeight - list.clientHeight;
    list.scrollTop = current ? Math.min(Math.max(scrolled, lowest), current.offsetTop) : scrolled;
  };
}

const unfolded = new Set();

/** The items to show, and the button that shows more or fewer. `key` names the list from one drawing to the next. */
export function folded(key, items, always, redraw) {
  const few = items.filter(always);
  if (few.length === items.length) return [items, null];
  const onclick = () => {
    if (!unfolded.delete(key)) unfolded.add(key);
    redraw();
  };
  const open = unfolded.has(key);
  const label = open ? "Fewer" : `${items.length - few.length} more`;
  return [
    open ? items : few,
    el("button.quiet.small", { type: "button", onclick, "data-focus": key }, label),
  ];
}
