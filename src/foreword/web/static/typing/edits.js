// What accepting a suggestion does to the text.

export const WORD = /[\p{L}\p{N}\p{M}'’]/u;
export const CLOSING = /^[.,;:!?…)\]}”]$/u;
const REST_OF_WORD = new RegExp(`^${WORD.source}*`, "u");
export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]$/u;

/** Where an offer's word starts. The server counts code points, and a textarea UTF-16 units. */
export function startOf(offer, before) {
  const replaced = offer.replace ? [...before.slice(-2 * offer.replace)].slice(-offer.replace) : [];
  return before.length - replaced.join("").length;
}

/** What an offer would add to the letters typed, or null if it would change them. */
export function remainder(offer, text, caret) {
  const typed = text.slice(offer.start, caret);
  const fits = offer.word.slice(0, typed.length).toLowerCase() === typed.toLowerCase();
  return caret >= offer.start && fits ? offer.word.slice(typed.length) : null;
}

/** The range that an offer replaces, and its replacement. */
export function acceptance(offer, text, caret) {
  // Letters after the caret go only if the word holds them: they may be the next word.
  const rest = text.slice(caret, caret + 100).match(REST_OF_WORD)[0];
  let end = caret > offer.start && offer.word.endsWith(rest) ? caret + rest.length : caret;
  const isSpaced = !UNSPACED.test(offer.word) && !CLOSING.test(text[end] ?? "");
  if (isSpaced && text[end] === " ") end += 1;
  return { start: offer.start, end, text: offer.word + (isSpaced ? " " : "") };
}

export function replaceRange(textarea, { start, end, text }) {
  textarea.setSelectionRange(start, end);
  // Deprecated, but nothing else keeps the browser's undo history.
  document.execCommand("insertText", false, text);
}
