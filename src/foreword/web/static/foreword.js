// Adds suggestions to every <textarea data-foreword>, or to those that data-selector names:
//   <script src="http://127.0.0.1:8765/foreword.js" data-selector="textarea"></script>
(() => {
  const { src, dataset } = document.currentScript;
  const { selector = "textarea[data-foreword]", model, k, digits } = dataset;
  const options = { model, k: Number(k ?? 5), digits: digits !== undefined };
  const typing = import(new URL("static/typing/typing.js", src));
  typing.catch(() => {
    console.error(`Foreword refused this page. Serve with --allow-origin ${location.origin}`);
  });

  // Attaching at the first focus also serves textareas that are added later.
  const attached = new WeakSet();
  async function attach(element) {
    if (!element?.matches("textarea") || !element.matches(selector) || attached.has(element))
      return;
    attached.add(element);
    new (await typing).Typing(element, options);
  }
  document.addEventListener("focusin", (event) => attach(event.target));
  attach(document.activeElement);
})();
