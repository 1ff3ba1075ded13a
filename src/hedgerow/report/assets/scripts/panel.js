/** The panel that shows the profile of the current address. */

/** @import { Dataset } from "#dataset" */
/** @import { NodeMap } from "#map" */

import { navigateTo, readAddress } from "#address";
import { createElement, requireElement } from "#dom";
import { buildProfile } from "#profiles";

/** @param {HTMLElement} panel @param {Dataset} dataset @param {NodeMap | null} map */
export function attachPanel(panel, dataset, map) {
  const heading = requireElement(panel, "h2", HTMLElement);
  const kicker = requireElement(panel, ".kicker", HTMLElement);
  const content = requireElement(panel, ".content", HTMLElement);
  const pageTitle = document.title;
  /** @type {Element | null} */
  let opener = null;

  function createMapButton() {
    const button = createElement("button", { type: "button", class: "locate" }, ["Show on the map"]);
    button.addEventListener("click", () => map?.scrollIntoView());
    return button;
  }

  function renderAddress() {
    const address = readAddress();
    const hadFocus = panel.contains(document.activeElement);
    if (address && !hadFocus) opener = document.activeElement;
    panel.hidden = !address;
    if (!address) {
      document.title = pageTitle;
      map?.select(-1, []);
      if (hadFocus && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
      return;
    }
    const profile = buildProfile(dataset, address);
    heading.textContent = profile.title;
    kicker.textContent = profile.kicker;
    document.title = `${profile.title} · ${pageTitle}`;
    content.replaceChildren(...profile.parts);
    if (map?.select(profile.focus, profile.related)) content.firstChild?.after(createMapButton());
    panel.scrollTop = 0;
    heading.focus({ preventScroll: true });
  }

  requireElement(panel, ".close", HTMLButtonElement).addEventListener("click", () => navigateTo(null));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !panel.hidden) navigateTo(null);
  });
  addEventListener("hashchange", renderAddress);
  renderAddress();
}
