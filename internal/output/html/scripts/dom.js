// Building and finding elements. Strings only ever become text, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * Finds an element that the template is known to hold.
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function part(parent, selector) {
  const found = parent.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Fills a menu, hiding it if it offers no choice, and returns the index that the address chose.
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {string} name
 * @param {string[]} labels
 * @param {number} fallback
 */
export function choose(view, params, name, labels, fallback = 0) {
  const menu = /** @type {HTMLSelectElement} */ (part(view, `select[name=${name}]`));
  if (menu.length !== labels.length || labels.some((label, i) => menu.options[i].label !== label)) {
    menu.replaceChildren();
    for (const [i, label] of labels.entries()) menu.add(new Option(label, String(i)));
  }
  const asked = Number(params.get(name) ?? fallback);
  const chosen = asked in labels ? asked : fallback;
  menu.value = String(chosen);
  /** @type {HTMLElement} */ (menu.parentElement).hidden = labels.length === 0;
  menu.disabled = labels.length < 2;
  return chosen;
}

/**
 * Runs the action for a key, unless the browser's own shortcut is meant.
 * @param {KeyboardEvent} event
 * @param {Record<string, () => void>} actions
 */
export function onKey(event, actions) {
  if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}

/**
 * Resolves a colour of the style sheet for a canvas, which cannot.
 * @param {string} name
 * @param {number} opacity
 */
export function paint(name, opacity = 1) {
  const probe = document.body.appendChild(element("span"));
  probe.style.color = `color-mix(in srgb, var(--${name}) ${opacity * 100}%, transparent)`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
