// The learning switch, and sending what is typed to be learned.
import { call } from "../typing/api.js";
import { $, complain, toast } from "./ui.js";
import { Unlearned } from "./unlearned.js";

// Pasted and dropped text may be someone else's, and undo brings back what was seen before.
const TYPED = /^insert(?!From(?:Paste|Drop|Yank))/;

/** Returns a function that learns whatever is still waiting. */
export async function setUpLearning(editor) {
  const toggle = $("learning");
  const unlearned = new Unlearned(editor.value);

  async function learn(all) {
    const text = unlearned.take(all);
    if (text) await call("POST", "learn", { text }, { keepalive: document.hidden }).catch(complain);
  }

  async function readSwitch() {
    toggle.checked = (await call("GET", "personal?limit=0")).enabled;
    if (!toggle.checked) unlearned.reset(editor.value);
  }

  // Text written over a selection is new even where it reads the same.
  let from = Infinity;
  editor.addEventListener("beforeinput", () => (from = editor.selectionStart));
  editor.addEventListener("input", (event) => {
    const isTyped = toggle.checked && TYPED.test(event.inputType);
    unlearned.update(editor.value, TYPED.test(event.inputType) ? from : Infinity, editor.selectionEnd, isTyped);
    from = Infinity;
    if (!event.isComposing) learn(false);
  });
  editor.addEventListener("compositionend", () => learn(false));
  // A hidden page may be closed without notice; and another tab may have moved the switch.
  document.addEventListener("visibilitychange", () => (document.hidden ? learn(true) : readSwitch().catch(complain)));

  toggle.addEventListener("change", async () => {
    const enabled = toggle.checked;
    unlearned.reset(editor.value);
    try {
      await call("PUT", "personal", { enabled });
      toast(enabled ? "Each sentence you finish is now learned, on this computer only." : "Learning is off. Your words are kept, but not suggested.");
    } catch (error) {
      toggle.checked = !enabled;
      complain(error);
    }
  });

  await readSwitch();
  $("learning-label").hidden = false;
  return () => learn(true);
}
