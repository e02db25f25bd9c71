// Colouring each word by its surprisal.
import { call } from "../typing/api.js";
import { percent } from "../typing/menu.js";
import { Highlights } from "./highlights.js";
import { $, complain } from "./ui.js";

const HOTTEST = 20; // Bits, as in the legend.
const DELAY = 120;
const BATCH = 100_000; // Characters a request.

function toSpans(line, tokens) {
  const offsets = [0]; // From the server's code points to UTF-16 units.
  for (const character of line) offsets.push(offsets.at(-1) + character.length);
  const written = tokens.filter(({ start, end }) => end > start); // A sentence's end is not.
  return written.map(({ text, start, end, surprisal, oov }) => {
    const bits = surprisal ?? Infinity;
    return {
      start: offsets[start],
      end: offsets[end],
      level: Math.min(1, bits / HOTTEST) ** 2, // Squared, so that ordinary words stay pale.
      oov,
      reading: `“${text}”: ${oov ? "not in the model" : `${bits.toFixed(1)} bits, ${percent(2 ** -bits)}`}`,
    };
  });
}

export function setUpSurprisal(editor) {
  const toggle = $("colouring");
  const highlights = new Highlights(editor, $("colours"));
  let known = new Map(); // From a line to its spans, under the current model.
  let scoredLines = [];
  let timer;

  /** While an edited line is scored again, the words before the edit keep their colours. */
  function spansOf(line, index) {
    if (known.has(line)) return known.get(line);
    const old = scoredLines[index] ?? "";
    let same = 0;
    while (same < line.length && line[same] === old[same]) same++;
    return (known.get(old) ?? []).filter(({ end }) => end <= same);
  }

  function draw() {
    if (toggle.checked) highlights.draw(editor.value.split("\n"), spansOf);
  }

  async function score() {
    const lines = editor.value.split("\n");
    const [before, turn] = [known, timer];
    const scores = new Map(lines.map((line) => [line, before.get(line)]));
    const missing = [...scores.keys()].filter((line) => !before.has(line));
    while (missing.length) {
      let size = 0;
      const full = missing.findIndex((line, index) => (size += line.length + 20) > BATCH && index);
      const texts = missing.splice(0, full < 0 ? missing.length : full);
      const { results } = await call("POST", "score", {
        texts,
        words: true,
        model: $("model").value,
      });
      texts.forEach((line, index) => {
        const spans = toSpans(line, results[index].words);
        scores.set(line, spans);
        before.set(line, spans);
      });
      if (turn !== timer) return;
    }
    [known, scoredLines] = [scores, lines];
    draw();
    readAtCaret();
  }

  function refresh() {
    $("legend").hidden = $("colours").hidden = !toggle.checked;
    clearTimeout(timer);
    draw();
    timer = toggle.checked && setTimeout(() => score().catch(complain), DELAY);
  }

  function readAtCaret() {
    if (!toggle.checked) return;
    const before = editor.value.slice(0, editor.selectionEnd).split("\n");
    const index = before.length - 1;
    const spans = spansOf(editor.value.split("\n")[index], index);
    $("reading").textContent =
      spans.findLast(({ start }) => start <= before[index].length)?.reading ?? "";
  }

  toggle.addEventListener("change", refresh);
  $("model").addEventListener("change", () => {
    known = new Map();
    refresh();
  });
  editor.addEventListener("input", refresh);
  editor.addEventListener("scroll", draw);
  new ResizeObserver(draw).observe(editor);
  document.addEventListener("selectionchange", readAtCaret);
  editor.addEventListener("pointermove", ({ x, y }) => {
    const mark =
      toggle.checked && document.elementsFromPoint(x, y).find((node) => node.matches("mark"));
    if (mark) $("reading").textContent = mark.dataset.reading;
  });
}
