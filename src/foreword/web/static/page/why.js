// The arithmetic behind a suggestion, from the shortest context up to the longest.
import { call } from "../typing/api.js";
import { element } from "../typing/dom.js";
import { MODIFIER, isChord } from "../typing/keys.js";
import { percent } from "../typing/menu.js";
import { $ } from "./ui.js";

function stepItem(step, greatest) {
  const tokens = step.ngram.map((token) => element("bdi", {}, token));
  const bar = element("span", { class: "why-bar", "aria-hidden": true });
  bar.style.setProperty("--share", step.probability / greatest || 0);
  const sums = step.equations.map(({ name, arithmetic, result }) =>
    element(
      "div",
      {},
      element("dt", {}, name),
      element("dd", {}, arithmetic ? `= ${arithmetic} ` : "", element("b", {}, `= ${result}`)),
    ),
  );
  return element(
    "li",
    {},
    element(
      "div",
      { class: "why-head" },
      element("span", { class: "why-order" }, `Order ${step.order}`),
      element("span", { class: "why-ngram" }, ...tokens),
      bar,
      element("b", {}, percent(step.probability)),
    ),
    element("p", {}, step.note),
    element("dl", {}, ...sums),
  );
}

function wordSection({ name, probability, oov, steps }) {
  const greatest = Math.max(...steps.map((step) => step.probability));
  return element(
    "section",
    {},
    element("h3", {}, element("span", {}, name), element("b", {}, percent(probability))),
    oov ? element("p", {}, "The model does not know this word, so it counts as <unk>.") : "",
    element("ol", {}, ...steps.map((step) => stepItem(step, greatest))),
  );
}

/** What the list's figure holds beyond the model's. */
function remark(offer, words) {
  const product = words.reduce((total, word) => total * word.probability, 1);
  const together = words.length > 1 ? `Multiplied together: ${percent(product)}. ` : "";
  if (Math.abs(offer.probability - product) <= 0.01 * product) return together;
  return `${together}The list shows ${percent(offer.probability)}, since it also weighs such things \
as typos, where a word may end, and any words learned from you.`;
}

export function setUpWhy(editor, typing) {
  const dialog = $("why");
  let turn = 0; // A reply to any but the latest request is dropped.

  async function latest(path, request) {
    const mine = ++turn;
    $("why-error").textContent = "";
    try {
      const reply = await call("POST", path, request);
      return mine === turn ? reply : null;
    } catch (error) {
      if (mine === turn) $("why-error").textContent = error.message;
      return null;
    }
  }

  async function show(offer, { text, model }) {
    $("why-title").replaceChildren("Why “", element("bdi", {}, offer.word.trim()), "”?");
    // A large model takes a moment over its first explanation.
    const slow = setTimeout(() => ($("why-remark").textContent = "Working it out…"), 300);
    const reply = await latest("explain", { text, word: offer.word, model });
    clearTimeout(slow);
    if (!reply && !$("why-error").textContent) return;
    $("why-words").replaceChildren(...(reply?.words.map(wordSection) ?? []));
    $("why-remark").textContent = reply ? remark(offer, reply.words) : "";
    $("why-rule").textContent = reply?.words[0].rule.join(" ") ?? "";
  }

  function choice(offer, isChosen, request) {
    const input = element("input", { type: "radio", name: "why-offer" });
    input.checked = isChosen;
    input.addEventListener("change", () => show(offer, request));
    const chance = element("small", {}, percent(offer.probability));
    return element("label", {}, input, element("bdi", {}, offer.word), " ", chance);
  }

  async function open() {
    const [request, wanted] = [typing.request(), typing.chosen?.word];
    for (const id of ["why-offers", "why-words", "why-remark", "why-rule"]) $(id).replaceChildren();
    $("why-title").textContent = "Why?";
    dialog.showModal();
    const offers = (await latest("suggest", request))?.suggestions;
    if (!offers) return;
    if (!offers.length) return $("why-remark").append("Nothing is suggested at the cursor.");
    const chosen = offers.find(({ word }) => word === wanted) ?? offers[0];
    $("why-offers").append(...offers.map((offer) => choice(offer, offer === chosen, request)));
    $("why-offers").querySelector(":checked").focus();
    await show(chosen, request);
  }

  // The focus stays in the text, so that the chosen suggestion stays chosen.
  $("open-why").addEventListener("mousedown", (event) => event.preventDefault());
  $("open-why").addEventListener("click", open);
  $("why-key").textContent = `${MODIFIER}Y`;
  editor.addEventListener("keydown", (event) => {
    if (!isChord(event) || !(event.key === "y" || event.code === "KeyY")) return;
    event.preventDefault();
    open();
  });
  dialog.addEventListener("close", () => typing.suggest());
}
