// The pair of buttons that save a table.

import { saveFile } from "./api.js";
import { attempt, el } from "./dom.js";

const FORMATS = { csv: "CSV", xlsx: "Excel" };

/** `request` gives the path, without its extension, and the parameters. Errors are shown in `box`. */
export function downloadButtons(box, request) {
  return Object.entries(FORMATS).map(([extension, label]) => {
    const button = el("button.small", { "aria-label": `Download as ${label}`, onclick: save }, `↓ ${label}`);
    async function save() {
      if (button.ariaBusy) return;
      const [path, parameters] = request();
      Object.assign(button, { ariaBusy: "true", textContent: "Preparing…" });
      await attempt(box, () => saveFile(`${path}.${extension}`, parameters));
      Object.assign(button, { ariaBusy: null, textContent: `↓ ${label}` });
    }
    return button;
  });
}
