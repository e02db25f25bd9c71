// The learning switch, and sending what is typed to be learned.
import { call } from "../typing/api.js";
import { $, complain, toast } from "./ui.js";
import { EVERYTHING, SENTENCES, Unlearned, WORDS } from "./unlearned.js";

// Pasted and dropped text may be someone else's, and undo brings back what was seen before.
const TYPED = /^insert(?!From(?:Paste|Drop|Yank))/;

/** Returns a function that learns whatever is still waiting. */
export async function setUpLearning(editor) {
  const toggle = $("learning");
  const unlearned = new Unlearned(editor.value);

  async function learn(extent) {
    const text = unlearned.take(extent);
    // A short request may outlive the page.
    if (text)
      await call("POST", "learn", { text }, { keepalive: text.length < 10_000 }).catch((error) => {
        complain(error);
        readSwitch().catch(() => {});
      });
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
    unlearned.update(
      editor.value,
      TYPED.test(event.inputType) ? from : Infinity,
      editor.selectionEnd,
      isTyped,
    );
    from = Infinity;
    // Until a sentence is finished, its typos can be mended.
    if (!event.isComposing) learn(SENTENCES);
  });
  editor.addEventListener("compositionend", () => learn(SENTENCES));
  // A hidden page may be closed without notice; and another tab may have moved the switch.
  document.addEventListener("visibilitychange", () =>
    document.hidden ? learn(WORDS) : readSwitch().catch(complain),
  );
  addEventListener("focus", () => readSwitch().catch(complain));
  addEventListener("pagehide", () => learn(EVERYTHING));

  toggle.addEventListener("change", async () => {
    const enabled = toggle.checked;
    unlearned.reset(editor.value);
    try {
      await call("PUT", "personal", { enabled });
      toast(
        enabled
          ? "Each sentence you finish is now learned, on this computer only."
          : "Learning is off. Your words are kept, but not suggested.",
      );
    } catch (error) {
      toggle.checked = !enabled;
      complain(error);
    }
  });

  await readSwitch();
  $("learning-label").hidden = false;
  return () => learn(EVERYTHING);
}
