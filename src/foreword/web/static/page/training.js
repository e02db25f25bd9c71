// Training a model from files dropped on the page.
import { call } from "../typing/api.js";
import { listModels } from "./models.js";
import { $, counted, onFiles, toast, upload } from "./ui.js";

const POLL = 150;
let lastFiles = [];
let running = null;

function showProgress(stage, fraction = null) {
  $("stage").textContent = stage;
  if (fraction === null) $("progress").removeAttribute("value");
  else $("progress").value = fraction;
}

async function watch(job) {
  while (running === job) {
    const { stage, fraction } = await call("GET", "training").catch(() => ({}));
    if (stage && running === job) showProgress(stage, fraction);
    await new Promise((resolve) => setTimeout(resolve, POLL));
  }
}

function setRunning(job) {
  running = job;
  $("training-form").disabled = Boolean(job);
  $("training").hidden = !job;
}

async function train(files) {
  $("editor").blur(); // Chromium gives a textarea its focus back from a dialog, but not its caret.
  if (!$("models").open) $("models").showModal();
  if (running) return;
  lastFiles = files;
  $("training-error").textContent = "";
  $("retry").hidden = true;
  const job = new AbortController();
  setRunning(job);
  showProgress(`Sending ${counted(files.length, "file")}`);
  watch(job);
  try {
    const form = upload(files, {
      order: $("order").value,
      lines: $("lines").value,
      encoding: $("encoding").value,
    });
    const { name } = await call("POST", "models", form, { signal: job.signal });
    await listModels(name);
    $("models").close();
    $("editor").focus();
    toast(`Now suggesting from “${name}”. To keep it, download it under Train.`, 7);
  } catch (error) {
    if (!job.signal.aborted) {
      $("training-error").textContent = error.message;
      $("retry").hidden = false;
    }
  } finally {
    setRunning(null);
  }
}

export function setUpTraining() {
  $("open-models").hidden = false;
  $("open-models").addEventListener("click", () => $("models").showModal());
  $("models").addEventListener(
    "close",
    () => document.activeElement === $("open-models") || $("editor").focus(),
  );
  $("retry").addEventListener("click", () => train(lastFiles));
  $("cancel").addEventListener("click", () => running.abort());
  onFiles($("files"), train);
  onDrop(train);
}

/** Left to itself, the browser would open a dropped file in place of the page. */
export function onDrop(use, showsTarget = true) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("dropping").hidden = !showsTarget || $("models").open;
  });
  addEventListener("dragleave", (event) => ($("dropping").hidden ||= !event.relatedTarget));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("dropping").hidden = true;
    const isFolder = (item) => item.webkitGetAsEntry()?.isDirectory;
    if ([...event.dataTransfer.items].some(isFolder))
      toast("That is a folder. Drop the files in it.");
    else use([...event.dataTransfer.files]);
  });
}
