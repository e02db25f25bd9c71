// Suggestions for one textarea. It fires foreword-accept, foreword-reply and foreword-error.
import { call } from "./api.js";
import { element } from "./dom.js";
import { acceptance, remainder, replaceRange, startOf } from "./edits.js";
import { Ghost } from "./ghost.js";
import { MODIFIER, meaning, opensMenu } from "./keys.js";
import { Menu, touch } from "./menu.js";
import { Spacing } from "./spacing.js";

const CONTEXT = 1000; // UTF-16 units before the caret that are sent.
const PAUSE = 700; // Milliseconds without typing before a screen reader is told the best word.

const styles = element("link", { rel: "stylesheet", href: new URL("typing.css", import.meta.url) });
document.head.append(styles);

export class Typing {
  #offers = [];
  #active = 0;
  #isBrowsing = false;
  #isComposing = false;
  #asked = null; // The latest request. A reply to any other is dropped.
  #announcement;
  #voice = element("div", { class: "fw-voice", "aria-live": "polite" });

  /** Options, which may be changed later: `model`, `k`, and `digits` for bare 1 to 9 to pick. */
  constructor(textarea, options = {}) {
    this.textarea = textarea;
    this.options = { k: 5, ...options };
    this.ghost = new Ghost(textarea);
    this.menu = new Menu((index) => this.#accept(index));
    this.spacing = new Spacing(textarea);
    // As a popover it is above dialogs, and free of the ancestors' clipping and transforms.
    this.layer = element(
      "div",
      { class: "fw-layer", popover: "manual" },
      this.ghost.root,
      this.menu.root,
    );
    (textarea.closest("dialog") ?? document.body).append(this.layer, this.#voice);

    textarea.setAttribute("role", "combobox");
    textarea.setAttribute("aria-autocomplete", "both");
    textarea.setAttribute("aria-controls", this.menu.root.id);
    textarea.setAttribute("aria-expanded", false);
    this.#listen();
  }

  #listen() {
    const on = (type, listener) => this.textarea.addEventListener(type, listener);
    on("input", () => this.suggest());
    on("keydown", (event) => this.#press(event));
    on("blur", () => this.close());
    // Focus alone opens nothing, or Tab could not pass through a form.
    on("click", () => (touch.matches || this.#endsLine() ? this.suggest() : this.close()));
    on("compositionstart", () => (this.#isComposing = true));
    on("compositionend", () => {
      this.#isComposing = false;
      this.suggest();
    });
    document.addEventListener(
      "selectionchange",
      () => this.#asked && !this.#isCurrent() && this.close(),
    );

    const redraw = () =>
      this.#offers.length && (this.textarea.isConnected ? this.#draw() : this.close());
    addEventListener("scroll", redraw, { capture: true, passive: true });
    visualViewport.addEventListener("resize", redraw);
    visualViewport.addEventListener("scroll", redraw);
    new ResizeObserver(redraw).observe(this.textarea);
    styles.addEventListener("load", redraw);
  }

  /** The suggestion that Tab would take, if any. */
  get chosen() {
    return this.#offers[this.#active];
  }

  /** The body of a request for suggestions at the caret. */
  request() {
    const { value, selectionEnd: caret } = this.textarea;
    const { model, k } = this.options;
    return { text: value.slice(0, caret).slice(-CONTEXT), k: touch.matches ? 3 : k, model };
  }

  /** Ask what could come at the caret, and show it. */
  async suggest() {
    const { value, selectionStart, selectionEnd: caret, readOnly } = this.textarea;
    // A desktop input method has a list of its own there; a phone composes every word.
    const yields = this.#isComposing && !touch.matches;
    if (yields || readOnly || selectionStart !== caret || !this.textarea.matches(":focus")) {
      return this.close();
    }
    const asked = (this.#asked = { value, caret, isAnswered: false, wanted: null });
    // Until the reply the old list stays, so that it does not flicker.
    this.#isBrowsing = false;
    this.#active = 0;
    if (this.#offers.length) this.#draw();

    const before = value.slice(0, caret);
    try {
      const { suggestions } = await call("POST", "suggest", this.request());
      this.#fire("reply");
      if (asked !== this.#asked) return;
      if (!suggestions.length || !this.#isCurrent()) return this.close();
      asked.isAnswered = true;
      this.#open(suggestions.map((offer) => ({ ...offer, start: startOf(offer, before) })));
      if (asked.wanted !== null) this.#accept(asked.wanted);
    } catch (error) {
      if (asked !== this.#asked) return;
      this.close();
      this.#fire("error", error);
    }
  }

  close() {
    this.#asked = null;
    this.#offers = [];
    clearTimeout(this.#announcement);
    if (this.layer.matches(":popover-open")) this.layer.hidePopover();
    this.textarea.setAttribute("aria-expanded", false);
    this.textarea.removeAttribute("aria-activedescendant");
  }

  #open(offers) {
    this.#offers = offers;
    this.#active = Math.min(this.#active, offers.length - 1);
    this.menu.fill(offers, this.#asked.caret);
    if (!this.layer.matches(":popover-open")) this.layer.showPopover();
    this.textarea.setAttribute("aria-expanded", true);
    this.#draw();
    clearTimeout(this.#announcement);
    this.#announcement = setTimeout(() => {
      this.#voice.textContent = `${offers[0].word}. Tab accepts, Escape closes.`;
    }, PAUSE);
  }

  #draw() {
    const { value, selectionEnd: caret } = this.textarea;
    const offer = this.#offers[this.#active];
    const place = this.ghost.show(remainder(offer, value, caret) ?? "");
    const row = this.menu.highlight(this.#active, this.#digitsPick() ? "" : MODIFIER);
    this.menu.place(place, this.ghost.widthOfLast(Math.max(0, caret - offer.start)));
    // A screen reader stays in the text until an arrow key goes into the list.
    if (this.#isBrowsing) this.textarea.setAttribute("aria-activedescendant", row);
    else this.textarea.removeAttribute("aria-activedescendant");
  }

  #press(event) {
    if (event.isComposing || event.keyCode === 229) return;
    if (opensMenu(event)) {
      event.preventDefault();
      return this.suggest();
    }
    if (!this.#asked) return;
    const count = this.#offers.length;
    const action = meaning(event, {
      active: this.#active,
      isBrowsing: this.#isBrowsing,
      digits: this.#digitsPick(),
      isAtEnd: this.#endsLine(true) && this.ghost.isShowing && !event.repeat,
    });
    if (!action) return;
    if (!count || !this.#isCurrent() || action.accept >= count) return this.close();
    event.preventDefault();
    event.stopPropagation();
    if (action.close) return this.close();
    if (!action.move) return this.#accept(action.accept);
    this.#active = (this.#active + action.move + count) % count;
    this.#isBrowsing = true;
    clearTimeout(this.#announcement);
    this.#draw();
  }

  #accept(index) {
    const offer = this.#offers[index];
    const { value, selectionEnd: caret } = this.textarea;
    if (!offer) return;
    if (!this.#asked.isAnswered && !remainder(offer, value, caret)) {
      // The list is older than the text, so the choice waits for the new one.
      this.#asked.wanted = index;
      return;
    }
    const keys = this.#isBrowsing && index === this.#active ? index + 1 : 1;
    if (this.#isComposing) {
      this.textarea.blur(); // Ends the composition, or the keyboard would send the word again.
      this.textarea.focus();
    }
    replaceRange(this.textarea, acceptance(offer, value, caret));
    this.spacing.note();
    this.#fire("accept", { offer, keys, before: value });
  }

  #isCurrent() {
    const { value, selectionStart, selectionEnd } = this.textarea;
    const { caret } = this.#asked;
    return selectionStart === caret && selectionEnd === caret && value === this.#asked.value;
  }

  /** Within a number, digits are always digits. */
  #digitsPick() {
    const { value, selectionEnd: caret } = this.textarea;
    const isInNumber = /\d\S*$/.test(value.slice(Math.max(0, caret - 20), caret));
    return this.#isBrowsing || (this.options.digits && !isInNumber);
  }

  #endsLine(andText = false) {
    const next = this.textarea.value[this.textarea.selectionEnd];
    return next === undefined || (next === "\n" && !andText);
  }

  #fire(name, detail) {
    this.textarea.dispatchEvent(new CustomEvent(`foreword-${name}`, { detail, bubbles: true }));
  }
}
