// The model switcher, and the list of models trained here.
import { call, url } from "../typing/api.js";
import { element } from "../typing/dom.js";
import { $, complain, counted } from "./ui.js";

let models = [];

const describe = ({ order, vocabulary, ngrams }) =>
  `${order}-gram · ${counted(vocabulary, "word")} · ${counted(
    ngrams.reduce((a, b) => a + b),
    "n-gram",
  )}`;

/** Read the list anew and choose `wanted`, or else the first. The switcher fires `change`. */
export async function listModels(wanted = $("model").value) {
  ({ models } = await call("GET", "models"));
  $("model").replaceChildren(
    ...models.map(({ name }) => new Option(name, name, false, name === wanted)),
  );
  const trained = models.filter((model) => model.uploaded);
  $("trained").hidden = !trained.length;
  $("trained-list").replaceChildren(...trained.map(row));
  $("model").dispatchEvent(new Event("change"));
}

function row(model) {
  const path = `models/${encodeURIComponent(model.name)}`;
  const remove = element(
    "button",
    { class: "quiet", type: "button", "aria-label": `Remove ${model.name}` },
    "Remove",
  );
  remove.addEventListener("click", () =>
    call("DELETE", path)
      .then(() => listModels())
      .catch(complain),
  );
  return element(
    "li",
    {},
    element("span", {}, element("b", {}, model.name), element("small", {}, describe(model))),
    element(
      "a",
      { class: "button", href: url(`${path}/file`), download: `${model.name}.fw` },
      "Download",
    ),
    remove,
  );
}

$("model").addEventListener("change", () => {
  $("about").textContent = describe(models[$("model").selectedIndex]);
});
