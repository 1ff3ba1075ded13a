/** The entry point of every page. `data-ready` on the body marks the end of start-up. */

import { Dataset } from "#dataset";
import { requireElement } from "#dom";
import { attachDownloads } from "#downloads";
import { NodeMap } from "#map";
import { attachPanel } from "#panel";
import { decodePayload } from "#payload";
import { attachSearch } from "#search";

/** @param {Dataset} dataset */
async function createMap(dataset) {
  const figure = document.querySelector(".map");
  if (!(figure instanceof HTMLElement)) return null;
  const payload = await decodePayload(requireElement(figure, "script", HTMLScriptElement)).json();
  return new NodeMap(figure, payload, dataset);
}

attachDownloads();
const datasetScript = document.querySelector("#dataset");
if (datasetScript) {
  const dataset = new Dataset(await decodePayload(datasetScript).json());
  attachPanel(requireElement(document, "#profile", HTMLElement), dataset, await createMap(dataset));
  attachSearch(requireElement(document, "search", HTMLElement), dataset);
}
document.body.dataset.ready = "";
