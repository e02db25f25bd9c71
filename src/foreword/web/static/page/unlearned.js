// Which characters were typed and are not yet learned, so that nothing is learned twice.
import { UNSPACED, WORD } from "../typing/edits.js";

export const SENTENCES = /^[^]*(?:[.!?…]["'”’)]*\s|[\n。！？])/u;
export const WORDS = /^[^]*\s/;
export const EVERYTHING = /^[^]*/;

export class Unlearned {
  /** `marks` runs beside `text`, with a 1 for each such character and a 0 for the rest. */
  constructor(text) {
    this.reset(text);
  }

  reset(text) {
    this.text = text;
    this.marks = "0".repeat(text.length);
  }

  /** Follow an edit that began at `from` or before it, and left the caret at `caret`. */
  update(text, from, caret, isTyped) {
    const old = this.text;
    const shorter = Math.min(old.length, text.length);
    let tail = 0;
    while (
      tail < Math.min(shorter, text.length - caret) &&
      old.at(-1 - tail) === text.at(-1 - tail)
    )
      tail++;
    let head = 0;
    while (head < Math.min(from, shorter - tail) && old[head] === text[head]) head++;
    const added = (isTyped ? "1" : "0").repeat(text.length - head - tail);
    this.marks = this.marks.slice(0, head) + added + this.marks.slice(old.length - tail);
    this.text = text;
  }

  /** Take typed text up to the end of what `extent` matches in it. */
  take(extent) {
    const passages = [];
    for (const run of this.marks.matchAll(/1+/g)) {
      let start = run.index;
      let end =
        start + (this.text.slice(start, start + run[0].length).match(extent)?.[0].length ?? 0);
      if (end === start) continue;
      // An edit within a word stands for all of it, so that no part of an address slips by.
      if (WORD.test(this.text[start])) while (this.#isJoined(start - 1)) start--;
      if (WORD.test(this.text[end - 1])) while (this.#isJoined(end)) end++;
      passages.push(this.text.slice(start, end));
      this.marks = this.marks.slice(0, start) + "0".repeat(end - start) + this.marks.slice(end);
    }
    // Two edits within a word both widen to that word.
    return passages
      .filter((passage, index) => passage !== passages[index - 1])
      .join("\n")
      .trim();
  }

  #isJoined(index) {
    const character = this.text[index] ?? " ";
    return /\S/.test(character) && !UNSPACED.test(character);
  }
}
