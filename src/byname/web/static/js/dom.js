// Building the page. Every string becomes a text node or an attribute, and never markup.

export const byId = (id) => document.getElementById(id);

export const wideScreen = () => matchMedia("(min-width: 56rem)").matches;

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `el("p.note", {onclick}, "text", [more])`. Children that are null, false or empty are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** Replace an element's children. The focus stays with the control that has the same `data-focus`. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.focus;
  element.replaceChildren(...present(children));
  if (focused) element.querySelector(`[data-focus="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

/** Show an error in a box, or hide the box if there is none. */
export function report(box, error = null) {
  box.textContent = error?.message ?? "";
  box.hidden = !error;
}

/** Do some work, and show in the box how it failed. Work that a later request has overtaken says nothing. */
export async function attempt(box, work) {
  try {
    await work();
    report(box);
  } catch (error) {
    if (error.name !== "AbortError") report(box, error);
  }
}

export const empty = (title, ...more) => el("div.empty", el("h2", title), more);

/** A bar that is `share` of its track long. */
export function bar(share, kind) {
  const filled = el(`span.${kind}`);
  filled.style.width = `${Math.min(Math.max(share, 0), 1) * 100}%`;
  return el("span.track", { "aria-hidden": true }, filled);
}

const TOAST_MILLISECONDS = 6000;
let toastTimer;

export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), TOAST_MILLISECONDS);
}

const PAUSE_MILLISECONDS = 120;

/** Call `work` when typing in a form pauses, and at once on Enter. */
export function asYouType(form, work) {
  let timer;
  const after = (milliseconds) => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
  form.addEventListener("input", () => after(PAUSE_MILLISECONDS));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    after(0);
  });
}
