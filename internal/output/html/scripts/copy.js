// The buttons that copy a command, a patch or a test.
import { part } from "./dom.js";

export function bindCopyButtons() {
  for (const button of document.querySelectorAll("button")) {
    if (!button.matches(".copy")) continue;
    const label = button.textContent;
    button.hidden = false;
    button.onblur = () => {
      button.textContent = label;
    };
    button.onclick = async () => {
      try {
        await navigator.clipboard.writeText(textToCopy(button));
        button.textContent = "Copied";
      } catch {
        button.textContent = "The browser refused to copy";
      }
    };
  }
}

/**
 * Returns the file that the link beside a button saves, or else the code beside it.
 * A file's bytes are exact, where HTML would change its line endings.
 * @param {HTMLElement} button
 */
function textToCopy(button) {
  const beside = part(button.parentElement ?? button, "a[download], code");
  if (!(beside instanceof HTMLAnchorElement)) return beside.textContent ?? "";
  const bytes = Uint8Array.from(atob(beside.href.split(",")[1]), (character) => character.charCodeAt(0));
  return new TextDecoder().decode(bytes);
}
