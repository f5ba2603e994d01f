// The address holds the view and its form, so that a reload and the Back button keep both.

import { query } from "./api.js";

export function route() {
  const [view, parameters] = location.hash.slice(1).split("?");
  return { view, parameters: new URLSearchParams(parameters) };
}

export const linkTo = (view, parameters) => `#${view}?${query(parameters)}`;

export function remember(view, parameters) {
  if (route().view === view) history.replaceState(null, "", linkTo(view, parameters));
}

export const valuesOf = (form) => Object.fromEntries(new FormData(form));

/** Set a form from the address. An address that says nothing leaves the form as it was. */
export function restore(form, parameters) {
  if (!parameters.size) return;
  form.reset();
  for (const name of Object.keys(valuesOf(form))) {
    if (parameters.has(name)) form.elements[name].value = parameters.get(name);
  }
}
