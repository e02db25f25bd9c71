// The "My words" dialog: list, import, export and forget.
import { call } from "../typing/api.js";
import { element } from "../typing/dom.js";
import { $, counted, onFiles, upload } from "./ui.js";

const SHOWN = 300;
let latest = 0;

async function list() {
  const turn = ++latest;
  const query = new URLSearchParams({ limit: SHOWN, search: $("filter").value.trim() });
  const { enabled, total, words } = await call("GET", `personal?${query}`);
  if (turn !== latest) return;
  const amount = total
    ? `${counted(total, "word")} learned, kept on this computer.`
    : "Nothing is learned yet.";
  const state = enabled ? "" : " Turn on “Learn my words” to add to them or import text.";
  $("words-summary").textContent = amount + state;
  $("import").disabled = !enabled;
  $("forget-all").disabled = !total;
  $("word-list").replaceChildren(...words.map(chip));
}

function chip({ word, count }) {
  const forget = element(
    "button",
    { class: "quiet", type: "button", "aria-label": `Forget ${word}` },
    "✕",
  );
  forget.addEventListener("click", async () => {
    await change(() => call("POST", "forget", { word }));
    if (document.activeElement === document.body)
      $("word-list").querySelector("button")?.focus({ preventScroll: true });
  });
  return element(
    "li",
    {},
    element("bdi", {}, word),
    element("small", {}, count.toLocaleString("en")),
    forget,
  );
}

async function change(action) {
  $("words-error").textContent = "";
  const show = (error) => ($("words-error").textContent = error.message);
  await action?.().catch(show);
  await list().catch(show);
}

export function setUpWords(learnTheRest) {
  $("open-words").hidden = false;
  $("open-words").addEventListener("click", async () => {
    await change(learnTheRest);
    $("words").showModal();
  });
  $("filter").addEventListener("input", () => change());
  $("import").addEventListener("click", () => $("import-files").click());
  onFiles($("import-files"), (files) => {
    $("words-summary").textContent = `Importing ${counted(files.length, "file")}…`;
    change(() =>
      call("POST", "personal/import", upload(files, { encoding: $("import-encoding").value })),
    );
  });
  $("forget-all").addEventListener("click", () => {
    if (confirm("Forget every word learned? This cannot be undone.")) {
      change(() => call("POST", "forget", { all: true }));
    }
  });
}
