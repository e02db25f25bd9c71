// The ranked list: a drop-down at the caret or, on a touch screen, a strip above the keyboard.
import { element } from "./dom.js";

export const touch = matchMedia("(pointer: coarse)");
const MARGIN = 8;
let menus = 0;

export function percent(probability) {
  const value = 100 * probability;
  return value < 0.01 ? "<0.01%" : `${value.toFixed(value < 0.095 ? 2 : value < 9.95 ? 1 : 0)}%`;
}

export class Menu {
  root = element("div", {
    class: "fw-menu",
    id: `fw-menu-${++menus}`,
    role: "listbox",
    "aria-label": "Suggestions",
  });

  constructor(pick) {
    // Pressing a row must not take the focus, and with it a phone's keyboard, from the text.
    this.root.addEventListener("mousedown", (event) => event.preventDefault());
    this.root.addEventListener("click", (event) => {
      const row = event.target.closest(".fw-row");
      if (row) pick([...this.root.children].indexOf(row));
    });
  }

  fill(offers, caret) {
    const best = Math.max(...offers.map((offer) => offer.probability));
    const rows = offers.map((offer, index) => {
      const typed = offer.kind === "correction" ? 0 : caret - offer.start;
      const bar = element("span", { class: "fw-bar" });
      bar.style.setProperty("--share", offer.probability / best || 0);
      return element(
        "div",
        {
          class: "fw-row",
          "data-kind": offer.kind,
          id: `${this.root.id}-${index}`,
          role: "option",
          "aria-label": offer.word,
        },
        element(
          "bdi",
          { class: "fw-word" },
          element("span", {}, offer.word.slice(0, typed)),
          offer.word.slice(typed),
        ),
        bar,
        element("span", { class: "fw-chance" }, percent(offer.probability)),
        element("span", { class: "fw-key" }),
      );
    });
    this.root.replaceChildren(...rows);
  }

  /** Mark a row, and label each with the key that takes it. Returns the marked row's id. */
  highlight(active, modifier) {
    [...this.root.children].forEach((row, index) => {
      row.setAttribute("aria-selected", index === active);
      row.lastChild.textContent =
        index === active ? "Tab" : index < 9 ? modifier + (index + 1) : "";
    });
    return this.root.children[active].id;
  }

  /** Put the menu's words under the word being typed, which starts `back` pixels before `caret`. */
  place(caret, back) {
    const { style } = this.root;
    const view = visualViewport;
    const { offsetWidth: width, offsetHeight: height } = this.root;
    const floor = view.offsetTop + view.height;
    if (touch.matches) {
      Object.assign(style, {
        left: `${view.offsetLeft}px`,
        top: `${floor - height}px`,
        width: `${view.width}px`,
      });
      return;
    }
    style.visibility = caret ? "" : "hidden";
    if (!caret) return;
    const inset = this.root.querySelector(".fw-word").offsetLeft;
    const wanted = caret.isRightToLeft ? caret.x + back + inset - width : caret.x - back - inset;
    const left = Math.max(MARGIN, Math.min(wanted, view.offsetLeft + view.width - width - MARGIN));
    const goesAbove = caret.bottom + height + MARGIN > floor && caret.top - height > MARGIN;
    const top = goesAbove ? caret.top - height - 4 : caret.bottom + 4;
    Object.assign(style, { left: `${left}px`, top: `${top}px`, width: "" });
  }
}
