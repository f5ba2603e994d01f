// Long lists, of which only the start is shown until the user asks for more.

import { el } from "./dom.js";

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
