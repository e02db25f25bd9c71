// Small things that every part of the page uses.

export const $ = (id) => document.getElementById(id);
export const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

let timer;

/** Show a message for `seconds`, or with 0 until the next one. */
export function toast(message, seconds = 4) {
  clearTimeout(timer);
  $("toast").textContent = message;
  if (seconds) timer = setTimeout(() => $("toast").replaceChildren(), 1000 * seconds);
}

export const complain = (error) => toast(error.message, 8);

/** Files and their settings, as the server takes them. */
export function upload(files, fields) {
  const form = new FormData();
  for (const file of files) form.append("files", file);
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return form;
}

/** Call `use` with the files chosen, even if they are the same as last time. */
export function onFiles(input, use) {
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) use(files);
  });
}

const ENCODINGS = {
  "utf-8": "UTF-8",
  cp1252: "Western (Windows)",
  cp1250: "Central European (Windows)",
  "iso-8859-2": "Central European (ISO)",
  cp1251: "Cyrillic (Windows)",
  "koi8-r": "Cyrillic (KOI8-R)",
  cp1253: "Greek (Windows)",
  cp1254: "Turkish (Windows)",
  cp1255: "Hebrew (Windows)",
  cp1256: "Arabic (Windows)",
  gb18030: "Chinese (GB18030)",
  big5: "Chinese (Big5)",
  cp932: "Japanese (Shift JIS)",
  cp949: "Korean (EUC-KR)",
  "utf-16-le": "UTF-16 LE",
};
for (const select of document.querySelectorAll(".encodings")) {
  select.append(...Object.entries(ENCODINGS).map(([value, label]) => new Option(label, value)));
}
