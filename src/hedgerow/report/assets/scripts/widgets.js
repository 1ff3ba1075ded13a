/** The parts of a profile: links, expandable lists and the activity chart. */

/** @import { Kind } from "#address" */
/** @import { Dataset } from "#dataset" */

import { formatFragment } from "#address";
import { createElement, formatCount, formatNumber } from "#dom";

/** @param {Kind} kind @param {string} key @param {string} text */
export function createLink(kind, key, text) {
  return createElement("a", { href: formatFragment({ kind, key }), dir: "auto" }, [text]);
}

/** @param {Dataset} dataset @param {number} node */
export function createNodeLink(dataset, node) {
  return createLink("member", dataset.nodes.ids[node], dataset.names[node]);
}

/** @param {Dataset} dataset @param {number} community */
export function createCommunityLink(dataset, community) {
  const { labels, colors } = dataset.communities;
  const dot = createElement("i", { class: "dot", style: `background: ${colors[community]}` });
  return createElement("span", {}, [
    dot,
    createLink("community", labels[community], dataset.getCommunityName(community)),
  ]);
}

/** @param {string} text */
export function createNote(text) {
  return createElement("p", { class: "small" }, [text]);
}

/**
 * Return a table of the first `initialCount` items, with a button that adds the rest.
 * @template Item
 * @param {string} name The table's class.
 * @param {string[]} header
 * @param {Item[]} items
 * @param {(item: Item) => (Node | string)[]} getCells
 * @param {number} [initialCount]
 */
export function createTable(name, header, items, getCells, initialCount = 10) {
  const body = createElement("tbody");
  /** @param {Item[]} rows */
  function appendRows(rows) {
    for (const item of rows) {
      const cells = getCells(item).map((cell) => createElement("td", {}, [cell]));
      body.append(createElement("tr", {}, cells));
    }
  }
  appendRows(items.slice(0, initialCount));
  const headerCells = header.map((text) => createElement("th", { scope: "col" }, [text]));
  const head = createElement("thead", {}, [createElement("tr", {}, headerCells)]);
  const container = createElement("div", { class: name }, [createElement("table", {}, [head, body])]);
  if (items.length > initialCount) {
    const button = createElement("button", { type: "button" }, [`Show all ${formatNumber(items.length)}`]);
    button.addEventListener("click", () => {
      appendRows(items.slice(initialCount));
      body.children[initialCount].querySelector("a")?.focus();
      button.remove();
    });
    container.append(button);
  }
  return container;
}

/** Return a bar for each period. @param {Dataset} dataset @param {number[]} counts */
export function createActivityChart({ periods, terms }, counts) {
  const maxCount = Math.max(...counts);
  const titles = counts.map(
    (count, period) => `${periods[period]}: ${formatCount(count, terms.edge, terms.edges)}`,
  );
  const bars = counts.map((count, period) =>
    createElement("i", { title: titles[period], style: `height: ${(100 * count) / maxCount}%` }),
  );
  const description = titles.filter((_, period) => counts[period]).join("; ");
  const labels = [periods[0], `Peak ${titles[counts.indexOf(maxCount)]}`, periods[periods.length - 1]];
  return createElement("div", { class: "activity" }, [
    createElement("h3", {}, ["Over time"]),
    createElement("div", { class: "spark", role: "img", "aria-label": description }, bars),
    createElement(
      "p",
      { class: "small" },
      labels.map((label) => createElement("span", {}, [label])),
    ),
  ]);
}
