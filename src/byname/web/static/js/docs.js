// The API's reference, drawn from its OpenAPI description, with a form to try each GET that answers in JSON.

import { call, query } from "./api.js";
import { attempt, byId, el, fill } from "./dom.js";
import { valuesOf } from "./route.js";

let schemas;

const resolved = (schema) => (schema.$ref ? schemas[schema.$ref.split("/").at(-1)] : schema);
const prose = (text = "") => text.split("`").map((part, at) => (at % 2 ? el("code", part) : part));

function typeOf(schema) {
  if (schema.$ref) return resolved(schema).title;
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.join(" | ");
  return schema.items ? `list of ${typeOf(schema.items)}` : (schema.type ?? "any");
}

function fields(schema) {
  const row = ([name, field]) => {
    const inner = field.items ?? field;
    return el(
      "li",
      el("code", name),
      " ",
      el("small", typeOf(field)),
      " ",
      prose(field.description),
      inner.$ref && fields(inner),
    );
  };
  return el("ul.fields", Object.entries(resolved(schema.items ?? schema).properties ?? {}).map(row));
}

function contents(title, content = {}) {
  return Object.entries(content).map(([type, { schema }]) => [
    el("h3", `${title} `, el("small", type)),
    schema && fields(schema),
  ]);
}

function parameterRow({ name, required, description, schema }, tried) {
  return el(
    "label.parameter",
    el(
      "span",
      el("code", name),
      " ",
      el("small", `${typeOf(schema)}${required ? ", required" : ""}`),
      el("br"),
      prose(description),
    ),
    tried &&
      el("input", {
        name,
        required: required ? "" : null,
        placeholder: schema.default?.toString(),
        value: schema.examples?.[0],
      }),
  );
}

function operationCard({ path, method, summary, description, parameters = [], requestBody, responses }) {
  const success = Object.entries(responses).find(([status]) => status.startsWith("2"))[1];
  const tried = method === "get" && Boolean(success.content?.["application/json"]);
  const output = el("pre", { hidden: "", tabindex: 0 });

  async function onsubmit(event) {
    event.preventDefault();
    const values = valuesOf(event.target);
    const filled = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values[name]));
    for (const one of parameters) if (one.in === "path") delete values[one.name];
    const answer = await call("GET", filled, { parameters: values }).catch((error) => ({
      detail: error.message,
    }));
    output.textContent = `GET ${filled}?${query(values)}\n\n${JSON.stringify(answer, null, 2)}`;
    output.hidden = false;
  }

  return el(
    "details.card",
    el("summary", el(`span.method.${method}`, method.toUpperCase()), el("code", path), el("span", summary)),
    el("p", prose(description)),
    el(
      "form",
      { onsubmit },
      parameters.map((one) => parameterRow(one, tried)),
      tried && el("button.primary", "Try it"),
    ),
    output,
    contents("Body", requestBody?.content),
    contents("Answer", success.content),
  );
}

byId("service").textContent = `${location.origin}/reconcile`;
attempt(byId("page-problem"), async () => {
  const { paths, components } = await call("GET", "/openapi.json");
  schemas = components.schemas;
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
  const topics = Map.groupBy(operations, ({ tags }) => tags[0]);
  fill(
    byId("operations"),
    [...topics].map(([topic, listed]) => [el("h2", topic), listed.map(operationCard)]),
  );
});
