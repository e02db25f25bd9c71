// Colouring each word by its surprisal, in a copy of the text behind the editor.
import { call } from "../typing/api.js";
import { copyLayout, element } from "../typing/dom.js";
import { percent } from "../typing/menu.js";
import { $, complain } from "./ui.js";

const HOTTEST = 20; // Bits, as in the legend.
const DELAY = 120;
const BATCH = 100_000; // Characters a request.

/** A line's text, with a mark around each token. */
function marked(line, tokens) {
  const characters = [...line]; // Offsets count code points.
  const parts = [];
  let done = 0;
  for (const { start, end, surprisal, log_probability: log, oov } of tokens) {
    if (end <= start || start < done) continue; // A sentence's end has no text.
    const text = characters.slice(start, end).join("");
    const mark = element("mark", oov ? { class: "unknown" } : {}, text);
    // Squared, so that the ordinary words of a text stay pale.
    mark.style.setProperty("--level", Math.min(1, (surprisal ?? HOTTEST) / HOTTEST) ** 2);
    const figures = `${surprisal?.toFixed(1) ?? "∞"} bits, ${percent(log === null ? 0 : 10 ** log)}`;
    mark.dataset.reading = `“${text}”: ${oov ? "not in the model" : figures}`;
    parts.push(characters.slice(done, start).join(""), mark);
    done = end;
  }
  return [...parts, characters.slice(done).join("")];
}

export function setUpSurprisal(editor) {
  const colours = $("colours");
  let known = new Map(); // From a line to its tokens, under the current model.
  let timer;

  function draw() {
    if (!$("colouring").checked) return colours.replaceChildren();
    const lines = editor.value.split("\n");
    while (colours.children.length > lines.length) colours.lastChild.remove();
    while (colours.children.length < lines.length) colours.append(element("div"));
    [...colours.children].forEach((row, index) => {
      const line = lines[index];
      if (row.line === line && row.tokens === known.get(line)) return;
      row.tokens = known.get(line) ?? stillTrue(row, line);
      row.line = line;
      const content = new DocumentFragment();
      for (const part of marked(line, row.tokens)) content.append(part);
      row.replaceChildren(content);
    });
    align();
  }

  /** The tokens before an edit keep their colours while the line is scored again. */
  function stillTrue({ line: old = "", tokens = [] }, line) {
    const [before, after] = [[...old], [...line]];
    const differs = before.findIndex((character, index) => character !== after[index]);
    return tokens.filter(({ end }) => differs < 0 || end < differs);
  }

  function align() {
    copyLayout(editor, colours);
    colours.scrollTop = editor.scrollTop;
  }

  async function score() {
    const scores = known;
    const lines = new Set(editor.value.split("\n"));
    for (const line of scores.keys()) if (!lines.has(line)) scores.delete(line);
    const missing = [...lines].filter((line) => !scores.has(line));
    while (missing.length && scores === known) {
      let size = 0;
      const full = missing.findIndex((line, index) => (size += line.length + 20) > BATCH && index);
      const texts = missing.splice(0, full < 0 ? missing.length : full);
      const { results } = await call("POST", "score", { texts, words: true, model: $("model").value });
      texts.forEach((line, index) => scores.set(line, results[index].words));
      draw();
    }
    readAtCaret();
  }

  function refresh() {
    $("legend").hidden = !$("colouring").checked;
    clearTimeout(timer);
    draw();
    if ($("colouring").checked) timer = setTimeout(() => score().catch(complain), DELAY);
  }

  function read(mark) {
    $("reading").textContent = mark?.dataset.reading ?? "";
  }

  function readAtCaret() {
    if (!$("colouring").checked) return;
    const lines = editor.value.slice(0, editor.selectionEnd).split("\n");
    let left = lines.at(-1).length;
    let last;
    for (const node of colours.children[lines.length - 1]?.childNodes ?? []) {
      if (node.dataset && left >= 0) last = node;
      left -= node.textContent.length;
    }
    read(last);
  }

  $("colouring").addEventListener("change", refresh);
  $("model").addEventListener("change", () => {
    known = new Map();
    refresh();
  });
  editor.addEventListener("input", refresh);
  editor.addEventListener("scroll", align);
  new ResizeObserver(align).observe(editor);
  document.addEventListener("selectionchange", readAtCaret);
  editor.addEventListener("pointermove", ({ x, y }) => {
    const mark = $("colouring").checked && document.elementsFromPoint(x, y).find((e) => e.matches("mark"));
    if (mark) read(mark);
  });
}
