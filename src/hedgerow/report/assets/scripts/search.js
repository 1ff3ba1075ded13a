/** The search box: a combobox whose options open profiles. */

/** @import { Dataset } from "#dataset" */
/** @import { Entry } from "#search-index" */

import { navigateTo } from "#address";
import { createElement, formatNumber, requireElement } from "#dom";
import { SearchIndex } from "#search-index";

const MAX_OPTIONS = 30;

/** @param {HTMLElement} form @param {Dataset} dataset */
export function attachSearch(form, dataset) {
  const input = requireElement(form, "input", HTMLInputElement);
  const list = requireElement(form, "[role=listbox]", HTMLElement);
  const status = requireElement(form, "output", HTMLOutputElement);
  /** @type {SearchIndex | undefined} */
  let cachedIndex;
  /** @type {Entry[]} */
  let options = [];
  let activeOption = 0;

  function getIndex() {
    cachedIndex ??= new SearchIndex(dataset);
    return cachedIndex;
  }

  /** @param {boolean} isExpanded */
  function setExpanded(isExpanded) {
    list.hidden = !isExpanded;
    input.setAttribute("aria-expanded", String(isExpanded));
    if (!isExpanded) input.removeAttribute("aria-activedescendant");
  }

  /** @param {number} position */
  function activateOption(position) {
    list.children[activeOption]?.setAttribute("aria-selected", "false");
    activeOption = (position + options.length) % options.length;
    const option = list.children[activeOption];
    option.setAttribute("aria-selected", "true");
    list.scrollTop = /** @type {HTMLElement} */ (option).offsetTop - list.clientHeight / 2;
    input.setAttribute("aria-activedescendant", option.id);
  }

  /** @param {Entry} entry */
  function openEntry(entry) {
    setExpanded(false);
    navigateTo(getIndex().getAddress(entry));
  }

  /** @param {Entry} entry @param {number} position */
  function createOption(entry, position) {
    const option = createElement("li", { role: "option", id: `option-${position}` }, [
      createElement("bdi", {}, [entry.name]),
      createElement("small", {}, [getIndex().describeEntry(entry)]),
    ]);
    option.addEventListener("click", () => openEntry(entry));
    return option;
  }

  function updateOptions() {
    const query = input.value.trim();
    const matches = query ? getIndex().findMatches(query) : [];
    options = matches.slice(0, MAX_OPTIONS);
    list.replaceChildren(...options.map(createOption));
    setExpanded(options.length > 0);
    if (options.length) activateOption(0);
    const emptyStatus = query ? "No name matches." : "";
    status.value = matches.length ? `${formatNumber(matches.length)} found` : emptyStatus;
  }

  input.addEventListener("focus", () => setTimeout(getIndex));
  input.addEventListener("input", updateOptions);
  input.addEventListener("click", updateOptions);
  input.addEventListener("blur", () => setExpanded(false));
  // The input keeps the focus, so that the list stays open until the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape" && !list.hidden) {
      event.stopPropagation();
      setExpanded(false);
    } else if (event.key === "Enter" && options.length) {
      openEntry(options[activeOption]);
    } else if (["ArrowDown", "ArrowUp"].includes(event.key) && options.length) {
      const step = event.key === "ArrowDown" ? 1 : -1;
      const position = list.hidden ? activeOption : activeOption + step;
      setExpanded(true);
      activateOption(position);
    } else {
      return;
    }
    event.preventDefault();
  });
  input.disabled = false;
}
