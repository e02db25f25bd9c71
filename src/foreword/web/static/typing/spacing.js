// An accepted word brings its own space. Punctuation goes before that, and it is never doubled.
import { CLOSING, replaceRange } from "./edits.js";

export class Spacing {
  #offered = null; // The text and the caret, while the caret follows such a space.

  constructor(textarea) {
    this.textarea = textarea;
    textarea.addEventListener("beforeinput", (event) => this.#beforeInput(event));
  }

  note() {
    const { value, selectionEnd: caret } = this.textarea;
    this.#offered = value[caret - 1] === " " ? { value, caret } : null;
  }

  #beforeInput(event) {
    const { value, selectionStart, selectionEnd: caret } = this.textarea;
    const offered = this.#offered;
    this.#offered = null;
    if (offered?.value !== value || offered.caret !== caret || selectionStart !== caret) return;
    if (event.inputType !== "insertText" || !event.cancelable) return;
    if (event.data === " ") {
      event.preventDefault();
    } else if (CLOSING.test(event.data)) {
      event.preventDefault();
      replaceRange(this.textarea, { start: caret - 1, end: caret, text: `${event.data} ` });
      this.note();
    }
  }
}
