import { call } from "../typing/api.js";
import { MODIFIER } from "../typing/keys.js";
import { Typing } from "../typing/typing.js";
import { setUpLearning } from "./learning.js";
import { listModels } from "./models.js";
import { countSavings } from "./savings.js";
import { setUpSurprisal } from "./surprisal.js";
import { onDrop, setUpTraining } from "./training.js";
import { $, complain, toast } from "./ui.js";
import { setUpWhy } from "./why.js";
import { setUpWords } from "./words.js";

const editor = $("editor");
const typing = new Typing(editor);
let learnTheRest = () => {};

// The draft outlives a reload, but not its tab.
editor.value ||= sessionStorage.draft ?? "";
addEventListener("pagehide", () => (sessionStorage.draft = editor.value));

countSavings(editor);
setUpSurprisal(editor);
setUpWhy(editor, typing);

$("model").addEventListener("change", () => {
  typing.options.model = sessionStorage.model = $("model").value;
});

function applyDigits() {
  localStorage.digits = typing.options.digits = $("digits").checked;
  $("pick-keys").textContent = `${$("digits").checked ? "" : MODIFIER}1–5`;
}
$("digits").checked = localStorage.digits === "true";
$("digits").addEventListener("change", applyDigits);
applyDigits();

function onEverything(command) {
  learnTheRest();
  editor.focus();
  editor.select();
  document.execCommand(command); // Unlike setting the value, this can be undone.
  editor.selectionStart = editor.selectionEnd;
}
$("clear").addEventListener("click", () => onEverything("delete"));
$("copy").addEventListener("click", () => {
  onEverything("copy");
  toast(editor.value ? "Copied." : "There is nothing to copy yet.", 2);
});

editor.addEventListener("foreword-error", ({ detail: error }) => {
  toast(error.message, 0);
  editor.addEventListener("foreword-reply", () => toast(""), { once: true });
  listModels().catch(() => {}); // A restarted server lacks the models that were trained here.
});

try {
  const [{ personal }] = await Promise.all([
    call("GET", "health"),
    listModels(sessionStorage.model),
  ]);
  if (personal) {
    setUpTraining();
    learnTheRest = await setUpLearning(editor);
    setUpWords(learnTheRest);
  } else {
    onDrop(() => toast("This server is shared, so it takes no files."), false);
  }
} catch (error) {
  complain(error);
}
document.body.dataset.ready = "";
