/** The searchable names of a dataset. */

/** @import { Address, Kind } from "#address" */
/** @import { Dataset } from "#dataset" */

import { formatCount } from "#dom";
import { createMatcher, NO_MATCH, splitWords } from "#matching";

/** @typedef {{kind: Kind, index: number, name: string, words: string[], joined: string, count: number}} Entry */

/** @type {Record<Kind, number>} */
const KIND_ORDER = { member: 0, group: 1, community: 2 };

export class SearchIndex {
  /** @param {Dataset} dataset */
  constructor(dataset) {
    this.dataset = dataset;
    /** @type {Entry[]} */
    this.entries = [];
    const { names, edges, communities, nodes } = dataset;
    const communitySizes = communities.labels.map(() => 0);
    for (const community of nodes.communities) if (community >= 0) communitySizes[community]++;
    const communityNames = communities.labels.map((_, index) => dataset.getCommunityName(index));
    this.addEntries("member", names, nodes.degrees ?? []);
    this.addEntries("group", edges?.titles ?? [], edges?.sizes ?? []);
    this.addEntries("community", communityNames, communitySizes);
  }

  /** @param {Kind} kind @param {string[]} names @param {number[]} counts */
  addEntries(kind, names, counts) {
    for (const [index, name] of names.entries()) {
      const words = splitWords(name);
      this.entries.push({ kind, index, name, words, joined: words.join(""), count: counts[index] ?? 0 });
    }
  }

  /** Return every match, the closest first. @param {string} query */
  findMatches(query) {
    const getLevel = createMatcher(query);
    const matches = [];
    for (const entry of this.entries) {
      const level = getLevel(entry.name, entry.words, entry.joined);
      if (level !== NO_MATCH) matches.push({ entry, rank: 3 * level + KIND_ORDER[entry.kind] });
    }
    matches.sort((a, b) => a.rank - b.rank || b.entry.count - a.entry.count);
    return matches.map(({ entry }) => entry);
  }

  /** @param {Entry} entry @returns {Address} */
  getAddress({ kind, index }) {
    const { nodes, edges, communities } = this.dataset;
    const keys = { member: nodes.ids, group: edges?.ids ?? [], community: communities.labels };
    return { kind, key: keys[kind][index] };
  }

  /** @param {Entry} entry */
  describeEntry({ kind, count }) {
    const { terms, nodes } = this.dataset;
    if (kind === "member") return nodes.degrees ? formatCount(count, terms.edge, terms.edges) : "";
    const size = formatCount(count, terms.node, terms.nodes);
    return kind === "group" ? `${terms.edge}, ${size}` : size;
  }
}
