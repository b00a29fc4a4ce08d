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
 * Says, above the view, why it does not show what was asked for.
 * @param {(Node | string)[]} words
 */
export function notice(...words) {
  part(document, "#notices").append(element("p", { class: "callout" }, ...words));
}

/**
 * Fills a menu, hiding it if it is empty, and returns the index that the address chose. An address
 * names its choice, so that one from an earlier run cannot quietly stand for another.
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 * @param {string} name
 * @param {{label: string, name?: string}[]} choices each with its name in the address, if that is not its label
 * @param {number} fallback
 */
export function choose(view, params, name, choices, fallback = 0) {
  const menu = /** @type {HTMLSelectElement} */ (part(view, `select[name=${name}]`));
  const values = choices.map((choice) => choice.name ?? choice.label);
  if (menu.length !== values.length || values.some((value, i) => menu.options[i].value !== value)) {
    menu.replaceChildren();
    for (const [i, { label }] of choices.entries()) menu.add(new Option(label, values[i]));
  }
  const asked = params.get(name);
  let chosen = asked === null ? fallback : values.indexOf(asked);
  if (chosen < 0) {
    chosen = fallback;
    const instead = choices.length > 0 ? ` It shows “${choices[chosen].label}” instead.` : "";
    notice(`The address asks for “${asked}”, which this page does not have.${instead}`);
  }
  menu.selectedIndex = chosen;
  /** @type {HTMLElement} */ (menu.parentElement).hidden = choices.length === 0;
  menu.disabled = choices.length < 2;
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
