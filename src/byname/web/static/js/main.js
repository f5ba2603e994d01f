// Switching between the views.

import { attempt, byId } from "./dom.js";
import * as files from "./files.js";
import * as link from "./link.js";
import * as names from "./names.js";
import { route } from "./route.js";
import * as search from "./search.js";
import { loadShelf, onShelfChange, shelf } from "./shelf.js";
import { capital } from "./words.js";

const VIEWS = { search, names, link, files };

function show() {
  if (!Object.hasOwn(VIEWS, route().view)) {
    history.replaceState(null, "", shelf.sources.length ? "#search" : "#files");
  }
  const { view, parameters } = route();
  for (const name of Object.keys(VIEWS)) {
    byId(`view-${name}`).hidden = name !== view;
    document.querySelector(`nav a[href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
  document.title = `${capital(view)} · byname`;
  VIEWS[view].enter(parameters);
}

onShelfChange(() => {
  const count = shelf.sources.length;
  byId("file-count").textContent = count || "";
  for (const part of document.querySelectorAll("[data-with-files]")) part.hidden = !count;
  for (const part of document.querySelectorAll("[data-without-files]")) part.hidden = count > 0;
});

// Another tab may have opened or closed a file.
const refresh = () => attempt(byId("page-problem"), loadShelf);
addEventListener("focus", refresh);
await refresh();
addEventListener("hashchange", show);
show();
