// What a key means while the menu is open.

// On a Mac, Option with a digit types a symbol.
const IS_APPLE = /Mac|iP/.test(navigator.platform);
export const MODIFIER = IS_APPLE ? "⌃" : "Alt ";
export const isChord = ({ altKey, ctrlKey, metaKey }) =>
  !metaKey && (IS_APPLE ? ctrlKey && !altKey : altKey && !ctrlKey);

/**
 * {accept: index}, {move: step}, {close: true}, or null for a key that keeps its usual job.
 * `isBrowsing` is true once an arrow key has gone into the list.
 */
export function meaning(event, { active, isBrowsing, digits, isAtEnd }) {
  const { key, altKey, ctrlKey, metaKey, shiftKey } = event;
  const place = event.code.match(/^Digit([1-9])$/)?.[1];
  if (place && isChord(event) && !shiftKey) return { accept: place - 1 };
  if (altKey || ctrlKey || metaKey) return null;
  if (/^[1-9]$/.test(key) && (digits || isBrowsing)) return { accept: key - 1 };
  if (shiftKey) return null;
  if (key === "Tab" || (key === "Enter" && isBrowsing)) return { accept: active };
  if (key === "ArrowRight" && isAtEnd) return { accept: active };
  if (key === "ArrowDown") return { move: 1 };
  if (key === "ArrowUp" && isBrowsing) return { move: -1 };
  return key === "Escape" ? { close: true } : null;
}

export const opensMenu = ({ key, altKey, ctrlKey }) =>
  (key === "ArrowDown" && altKey) || (key === " " && ctrlKey);
