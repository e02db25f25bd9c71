/** An element. Strings among the children stay text, whatever they hold. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const LAYOUT = `direction font-family font-feature-settings font-kerning font-size font-stretch
  font-style font-variant font-variation-settings font-weight letter-spacing line-height
  overflow-wrap padding-bottom padding-left padding-right padding-top tab-size text-align
  text-indent text-rendering text-transform unicode-bidi white-space word-break word-spacing`;

/** Make `mirror` break and place text exactly as `textarea` does. Returns where it belongs. */
export function copyLayout(textarea, mirror) {
  const style = getComputedStyle(textarea);
  for (const name of LAYOUT.split(/\s+/))
    mirror.style.setProperty(name, style.getPropertyValue(name));
  // clientWidth leaves out the scroll bar but is rounded, and a fraction can move a line break.
  const box = textarea.getBoundingClientRect();
  mirror.style.width = `${box.width - (textarea.offsetWidth - textarea.clientWidth)}px`;
  mirror.style.height = `${textarea.clientHeight}px`;
  return { left: box.left + textarea.clientLeft, top: box.top + textarea.clientTop };
}
