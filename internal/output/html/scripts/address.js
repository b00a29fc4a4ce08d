// The address holds the whole state of the page: #view?name=value&...

export function readAddress() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { view, params: new URLSearchParams(query.join("?")) };
}

/**
 * Changes parameters of the current view; null removes one.
 * @param {Record<string, string | number | null>} changes
 * @param {"push" | "replace"} entry whether Back should undo it
 */
export function changeAddress(changes, entry = "replace") {
  const { view, params } = readAddress();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") params.delete(name);
    else params.set(name, String(value));
  }
  const hash = params.size > 0 ? `#${view}?${params}` : `#${view}`;
  if (entry === "push") location.assign(hash);
  else location.replace(hash);
}

/**
 * @param {string} file
 * @param {number} line
 */
export function lineAddress(file, line) {
  return `#source?${new URLSearchParams({ file, line: String(line) })}`;
}

/**
 * Makes a view's controls write to the address. A control's data-resets names
 * the parameters that mean nothing once it has changed.
 * @param {HTMLElement} view
 */
export function bindControls(view) {
  view.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
    const resets = (target.dataset.resets?.split(" ") ?? []).map((name) => [name, null]);
    const isSwitch = target instanceof HTMLInputElement && target.type === "checkbox";
    changeAddress({ ...Object.fromEntries(resets), [target.name]: isSwitch ? Number(target.checked) : target.value });
  });
}

/**
 * Sets a view's switches and search boxes from the address, and the reverse for those that it omits.
 * @param {HTMLElement} view
 * @param {URLSearchParams} params
 */
export function syncControls(view, params) {
  for (const input of view.querySelectorAll("input")) {
    if (input.type === "checkbox") {
      if (!params.has(input.name)) params.set(input.name, input.defaultChecked ? "1" : "0");
      input.checked = params.get(input.name) === "1";
    } else if (input.value !== (params.get(input.name) ?? "")) {
      input.value = params.get(input.name) ?? "";
    }
  }
}
