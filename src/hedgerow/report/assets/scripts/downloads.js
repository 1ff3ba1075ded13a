/** The buttons that save a table. */

import { createElement, requireElement } from "#dom";
import { decodePayload } from "#payload";

/** The byte-order mark tells spreadsheets that the text is UTF-8. */
const BYTE_ORDER_MARK = "\ufeff";

export function attachDownloads() {
  for (const container of document.querySelectorAll(".download")) {
    const button = requireElement(container, "button", HTMLButtonElement);
    button.addEventListener("click", async () => {
      const csv = await decodePayload(requireElement(container, "script", HTMLScriptElement)).blob();
      const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, csv], { type: "text/csv" }));
      createElement("a", { href, download: button.dataset.file ?? "" }).click();
    });
  }
}
