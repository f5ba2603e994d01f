// Opening files by dropping or choosing them, and listing those that are open.

import { call } from "./api.js";
import { attempt, byId, el, fill } from "./dom.js";
import { valuesOf } from "./route.js";
import { onShelfChange, setShelf, shelf } from "./shelf.js";
import { counted } from "./words.js";

const NAME_COLUMNS = { given: "Given names", surname: "Surname", whole_name: "Or the whole name" };
const input = byId("file-input");

function columnChoice(file, headers, line) {
  const options = () => ["", ...headers].map((header) => el("option", { value: header }, header || "None"));
  const onsubmit = (event) => {
    event.preventDefault();
    upload(file, line, valuesOf(event.target));
  };
  return el(
    "form.controls",
    { onsubmit },
    Object.entries(NAME_COLUMNS).map(([name, label]) =>
      el("label", label, el("select", { name }, options())),
    ),
    el("button.primary", "Open"),
  );
}

async function upload(file, line, columns = {}) {
  fill(line, el("div.card.working", `Reading ${file.name}…`, el("progress", { "aria-label": file.name })));
  try {
    // A browser reports a refusal in mid-upload as a lost connection.
    if (file.size > shelf.upload_bytes) {
      throw new Error(
        `${file.name} is over ${shelf.upload_bytes / 1e6} MB. Name it on the command line: byname serve FILE`,
      );
    }
    const body = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} could not be read. If it is a folder, drop the files in it.`);
    });
    setShelf(await call("POST", "/api/sources", { parameters: { name: file.name, ...columns }, body }));
    line.remove();
  } catch (error) {
    const dismiss = el("button.quiet.small", { onclick: () => line.remove() }, "Dismiss");
    fill(
      line,
      el(
        "div.problem",
        { role: "alert" },
        el("div.bar-line", el("p", error.message), dismiss),
        error.headers && columnChoice(file, error.headers, line),
      ),
    );
  }
}

async function open(files) {
  location.hash = "files";
  fill(byId("uploads"));
  for (const file of files) await upload(file, byId("uploads").appendChild(el("div")));
}

function close(source) {
  return attempt(byId("page-problem"), async () => {
    setShelf(await call("DELETE", "/api/sources", { parameters: { source } }));
    enter();
  });
}

function fileCard({ source, label, records, dropped, linkable, columns, notes }) {
  const read = Object.entries(columns).map(([field, headers]) =>
    el("div", el("dt", field.replaceAll("_", " ")), el("dd", headers.join(", "))),
  );
  const held = dropped
    ? "dropped here, and open until byname stops"
    : linkable
      ? source
      : "from an index, for searching only";
  return el(
    "li.card.file",
    el(
      "div.bar-line",
      el("div", el("h3", label), el("p", `${counted(records, "record")} · ${held}`)),
      el("button.small", { "aria-label": `Close ${label}`, onclick: () => close(source) }, "Close"),
    ),
    read.length > 0 && el("details", el("summary", "How its columns were read"), el("dl.facts", read)),
    notes.length > 0 &&
      el(
        "details",
        el("summary", counted(notes.length, "note")),
        notes.map((note) => el("p", note)),
      ),
  );
}

export const enter = () => byId("choose-files").focus();

onShelfChange(() =>
  fill(
    byId("files"),
    shelf.sources.length > 0 && [
      el(
        "div.bar-line",
        el("h2", "Open files"),
        el(
          "div.actions",
          el("a.button", { href: "#link" }, "Link or find duplicates"),
          el("a.button.primary", { href: "#search" }, "Search them"),
        ),
      ),
      shelf.notes.map((note) => el("p.aside", note)),
      el("ul", shelf.sources.map(fileCard)),
    ],
  ),
);

byId("choose-files").addEventListener("click", () => input.click());
input.addEventListener("change", () => {
  open([...input.files]);
  input.value = "";
});

const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  open([...event.dataTransfer.files]);
});
