// The switch between light and dark. The choice lasts as long as the browser's tab.
import { part } from "./dom.js";

const themeKey = "pitstop-theme";

/**
 * Applies the theme that was chosen before, and binds the button.
 * @param {() => void} onChange
 */
export function bindTheme(onChange) {
  const { style } = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.addEventListener("change", onChange);
  style.colorScheme = tabStorage()?.getItem(themeKey) ?? "";
  part(document, "#theme").onclick = () => {
    const dark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
    style.colorScheme = dark ? "light" : "dark";
    tabStorage()?.setItem(themeKey, style.colorScheme);
    onChange();
  };
}

/** Returns null where the browser denies it, as in a sandboxed frame. */
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}
