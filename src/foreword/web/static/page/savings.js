// Keystrokes saved: the characters that suggestions added, less the keys pressed to take them.
import { $ } from "./ui.js";

const UNDO_DEPTH = 50;

export function countSavings(editor) {
  let pressed = 0;
  let saved = 0;
  let accepted = [];

  function show() {
    const total = Math.max(0, saved);
    const share = total && total / (total + pressed);
    $("saved").textContent = total.toLocaleString("en");
    $("saved-label").textContent = total === 1 ? "keystroke saved" : "keystrokes saved";
    $("share").textContent = total ? `· ${Math.round(100 * share)}%` : "";
    $("meter").style.setProperty("--share", share);
  }

  editor.addEventListener("input", (event) => {
    pressed += 1;
    if (event.inputType === "historyUndo") {
      while (accepted.at(-1)?.length >= editor.value.length) saved -= accepted.pop().gain;
    }
    if (!editor.value) [pressed, saved, accepted] = [0, 0, []];
    show();
  });

  editor.addEventListener("foreword-accept", ({ detail: { keys, before } }) => {
    const gain = editor.value.length - before.length - keys;
    saved += gain;
    pressed += keys - 1; // Its input event counted one.
    accepted = [...accepted.slice(-UNDO_DEPTH), { gain, length: before.length }];
    show();
  });
}
