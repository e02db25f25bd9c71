// The grey text after the caret, drawn in an invisible copy of the textarea laid over it.
import { copyLayout, element } from "./dom.js";

export class Ghost {
  #earlier = element("div");
  #before = new Text();
  #ghost = element("span", { class: "fw-ghost" });
  #after = new Text();
  #paragraph = element("div", {}, this.#before, this.#ghost, this.#after);
  #content = element("div", {}, this.#earlier, this.#paragraph);
  root = element("div", { class: "fw-mirror", "aria-hidden": true }, this.#content);

  constructor(textarea) {
    this.textarea = textarea;
  }

  get isShowing() {
    return this.#ghost.textContent !== "";
  }

  /** Show `text` if there is room for it. Returns the caret's place, or null if out of sight. */
  show(text) {
    const { value, selectionEnd: caret, scrollLeft, scrollTop } = this.textarea;
    const start = caret && value.lastIndexOf("\n", caret - 1) + 1;
    const end = value.indexOf("\n", caret);
    const after = value.slice(caret, end < 0 ? undefined : end);

    // Earlier paragraphs are a block of their own, so a keystroke lays out only one.
    const earlier = value.slice(0, start);
    if (this.#earlier.textContent !== earlier) this.#earlier.textContent = earlier;
    this.#before.data = value.slice(start, caret);
    this.#after.data = after;
    this.#ghost.textContent = after.trim() ? "" : text;

    const { left, top } = copyLayout(this.textarea, this.root);
    Object.assign(this.root.style, { left: `${left}px`, top: `${top}px` });
    Object.assign(this.#content.style, { left: `${-scrollLeft}px`, top: `${-scrollTop}px` });
    this.#ghost.style.color = getComputedStyle(this.textarea).color;

    const frame = this.root.getBoundingClientRect();
    const box = this.#ghost.getBoundingClientRect();
    if (box.right > frame.right || box.left < frame.left) this.#ghost.textContent = "";
    if (box.bottom < frame.top || box.top > frame.bottom) return null;
    const isRightToLeft = this.root.style.direction === "rtl";
    return {
      x: isRightToLeft ? box.right : box.left,
      top: box.top,
      bottom: box.bottom,
      isRightToLeft,
    };
  }

  /** How far before the caret the word being typed starts, in pixels. */
  widthOfLast(length) {
    const range = new Range();
    range.setStart(this.#before, Math.max(0, this.#before.length - length));
    range.setEnd(this.#before, this.#before.length);
    return [...range.getClientRects()].at(-1)?.width ?? 0;
  }
}
