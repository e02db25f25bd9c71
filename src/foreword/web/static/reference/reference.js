// The API's reference, drawn from its OpenAPI description.
import { element } from "../typing/dom.js";

const { paths, components } = await (await fetch("openapi.json")).json();

const nameOf = (schema) => schema.$ref?.split("/").at(-1);
const resolved = (schema) => components.schemas[nameOf(schema)] ?? schema;
const schemaOf = (body) => Object.values(body?.content ?? {})[0]?.schema;

function typeOf(schema) {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.items) return `${typeOf(schema.items)}[]`;
  if (schema.contentMediaType || schema.format === "binary") return "file";
  return nameOf(schema) ?? schema.enum?.join(" | ") ?? schema.type;
}

function table(caption, fields) {
  const rows = fields.map(([name, field]) => {
    const range = "maximum" in field ? ` From ${field.minimum} to ${field.maximum}.` : "";
    const usual = "default" in field ? ` Default: ${JSON.stringify(field.default)}.` : "";
    const cells = [typeOf(field), (field.description ?? "") + range + usual];
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      ...cells.map((cell) => element("td", {}, cell)),
    );
  });
  return element("table", {}, element("caption", {}, caption), ...rows);
}

/** The names of the objects that a schema is or holds. */
function objectsIn(schema) {
  const { anyOf = [], items, properties = {} } = resolved(schema);
  return [
    nameOf(schema),
    ...[...anyOf, items, ...Object.values(properties)].filter(Boolean).flatMap(objectsIn),
  ];
}

function tables(role, schema) {
  const names = schema ? [...new Set(objectsIn(schema))].filter(Boolean) : [];
  return names.map((name, index) =>
    table(
      index ? name : `${role}: ${typeOf(schema)}`,
      Object.entries(components.schemas[name].properties),
    ),
  );
}

function trial(method, path, example) {
  const body =
    example &&
    element(
      "textarea",
      { "aria-label": "Request", rows: 2, spellcheck: false },
      JSON.stringify(example),
    );
  const send = element("button", { class: "primary", type: "button" }, "Send");
  const output = element("pre", { role: "status" });
  send.addEventListener("click", async () => {
    try {
      const response = await fetch(`.${path}`, { method, body: body?.value });
      const text = await response.text();
      const isJson = response.headers.get("content-type") === "application/json";
      output.textContent = `${response.status}\n${isJson ? JSON.stringify(JSON.parse(text), null, 2) : text}`;
    } catch (error) {
      output.textContent = error.message;
    }
  });
  return element("div", { class: "trial" }, body ?? "", send, output);
}

function endpoint(method, path, { description, parameters = [], requestBody, responses }) {
  const request = schemaOf(requestBody);
  const example = request && resolved(request).examples?.[0];
  const canTry = !path.includes("{") && (example || !request);
  return element(
    "details",
    path === "/api/suggest" ? { open: "" } : {},
    element(
      "summary",
      {},
      element("b", {}, method),
      element("code", {}, path),
      element("span", {}, description),
    ),
    parameters.length
      ? table(
          "Parameters",
          parameters.map(({ name, schema }) => [name, schema]),
        )
      : "",
    ...tables(example ? "Request" : "Multipart form", request),
    ...tables("Reply", schemaOf(responses[200] ?? responses[201])),
    canTry ? trial(method, path, example) : "",
  );
}

const sections = {};
for (const [path, operations] of Object.entries(paths)) {
  for (const [method, operation] of Object.entries(operations)) {
    const [tag] = operation.tags;
    sections[tag] ??= element("section", {}, element("h2", {}, tag));
    sections[tag].append(endpoint(method.toUpperCase(), path, operation));
  }
}
document.querySelector("main").append(...Object.values(sections));
