// Marks behind the editor's words, placed by measuring an invisible copy of its text.
// Wrapping the words in elements would be simpler, but their rounded widths move line breaks.
import { copyLayout, element } from "../typing/dom.js";

export class Highlights {
  #rows = element("div", { class: "rows" });
  #marks = element("div");

  constructor(editor, root) {
    this.editor = editor;
    this.root = root;
    root.append(this.#rows, this.#marks);
  }

  /** `spansOf(line, index)` lists a line's {start, end, level, oov, reading}, in UTF-16 units. */
  draw(lines, spansOf) {
    const rows = this.#rows.children;
    while (rows.length > lines.length) this.#rows.lastChild.remove();
    lines.forEach((line, index) => {
      const row = rows[index] ?? this.#rows.appendChild(element("div"));
      if (row.textContent !== line) row.textContent = line;
    });
    copyLayout(this.editor, this.root);
    this.root.style.left = `${this.editor.clientLeft}px`; // A scroll bar may be on the left.
    this.#rows.style.top = `${-this.editor.scrollTop}px`;

    const frame = this.root.getBoundingClientRect();
    const marks = new DocumentFragment();
    for (const row of inSight(
      [...rows].map((node, index) => ({ node, index })),
      ({ node }) => node,
      frame,
    )) {
      const rangeOf = ({ start, end }) => {
        const range = new Range();
        range.setStart(row.node.firstChild, start);
        range.setEnd(row.node.firstChild, end);
        return range;
      };
      for (const span of inSight(spansOf(lines[row.index], row.index), rangeOf, frame)) {
        for (const box of rangeOf(span).getClientRects()) marks.append(mark(span, box, frame));
      }
    }
    this.#marks.replaceChildren(marks);
  }
}

/** The items, given from top to bottom, that show within `frame`. */
function* inSight(items, shapeOf, frame) {
  const box = (index) => shapeOf(items[index]).getBoundingClientRect();
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (box(middle).bottom < frame.top) low = middle + 1;
    else high = middle;
  }
  for (; low < items.length && box(low).top < frame.bottom; low++) yield items[low];
}

function mark({ level, oov, reading }, box, frame) {
  const made = element("mark", { "data-reading": reading });
  made.classList.toggle("unknown", oov);
  made.style.setProperty("--level", level);
  made.style.left = `${box.left - frame.left}px`;
  made.style.top = `${box.top + box.height / 2 - frame.top}px`;
  made.style.width = `${box.width}px`;
  return made;
}
