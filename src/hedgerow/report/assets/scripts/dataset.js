/** Queries of the page's data. They give the results of `hedgerow.exploration.build_profile`. */

/** @import { Address } from "#address" */

/**
 * The structure that `report/dataset.py` writes.
 * @typedef {object} Payload
 * @property {{node: string, nodes: string, edge: string, edges: string, community: string}} terms
 * @property {{ids: string[], names: string[] | null, degrees: number[] | null, communities: number[]}} nodes
 * @property {{labels: string[], traits: string[][], colors: string[], caveat: string}} communities
 * @property {Edges | null} edges
 * @property {string[]} periods
 */

/**
 * `counts` is the number of each edge's entries in `members`, which is below its size if the data was cut.
 * Edges with the same members have the same number in `originals`.
 * @typedef {object} Edges
 * @property {number} total
 * @property {boolean} isCut
 * @property {string[]} ids
 * @property {string[] | null} titles
 * @property {number[]} sizes
 * @property {number[]} counts
 * @property {number[]} members
 * @property {number[]} communities
 * @property {number[]} periods
 * @property {number[]} originals
 */

/** @param {ArrayLike<number>} counts */
function buildIndptr(counts) {
  const indptr = new Int32Array(counts.length + 1);
  for (let row = 0; row < counts.length; row++) indptr[row + 1] = indptr[row] + counts[row];
  return indptr;
}

/** @param {number[]} values @param {number} target */
function findAllIndices(values, target) {
  return values.flatMap((value, index) => (value === target ? [index] : []));
}

export class Dataset {
  /** @param {Payload} payload */
  constructor(payload) {
    this.terms = payload.terms;
    this.nodes = payload.nodes;
    this.communities = payload.communities;
    this.edges = payload.edges;
    this.periods = payload.periods;
    this.names = payload.nodes.names ?? payload.nodes.ids;
    this.members = Int32Array.from(payload.edges?.members ?? []);
    this.edgeIndptr = buildIndptr(payload.edges?.counts ?? []);
    const storedDegrees = new Int32Array(this.names.length);
    for (const node of this.members) storedDegrees[node]++;
    this.nodeIndptr = buildIndptr(storedDegrees);
    this.nodeEdges = new Int32Array(this.members.length);
    const positions = this.nodeIndptr.slice();
    for (let edge = 0; edge + 1 < this.edgeIndptr.length; edge++) {
      for (let entry = this.edgeIndptr[edge]; entry < this.edgeIndptr[edge + 1]; entry++) {
        this.nodeEdges[positions[this.members[entry]]++] = edge;
      }
    }
  }

  /** Return the index of what `address` names, or -1. @param {Address} address */
  findIndex({ kind, key }) {
    if (kind === "member") return this.nodes.ids.indexOf(key);
    if (kind === "community") return this.communities.labels.indexOf(key);
    return this.edges?.ids.indexOf(key) ?? -1;
  }

  /** @param {number} node */
  getDegree(node) {
    return this.nodes.degrees?.[node] ?? 0;
  }

  /** @param {number} edge */
  getEdgeTitle(edge) {
    return this.edges?.titles?.[edge] ?? `${this.terms.edge} ${this.edges?.ids[edge]}`;
  }

  /** @param {number} community */
  getCommunityName(community) {
    return `${this.terms.community} ${this.communities.labels[community]}`;
  }

  /** @param {number} edge */
  getMembers(edge) {
    return this.members.subarray(this.edgeIndptr[edge], this.edgeIndptr[edge + 1]);
  }

  /** @param {number} node */
  getEdges(node) {
    return this.nodeEdges.subarray(this.nodeIndptr[node], this.nodeIndptr[node + 1]);
  }

  /** @param {number} community */
  getCommunityNodes(community) {
    return this.sortByDegree(findAllIndices(this.nodes.communities, community));
  }

  /** @param {number} community */
  getCommunityEdges(community) {
    return findAllIndices(this.edges?.communities ?? [], community);
  }

  /** @param {Iterable<number>} nodes */
  sortByDegree(nodes) {
    return [...nodes].sort((a, b) => this.getDegree(b) - this.getDegree(a));
  }

  /** Return the neighbors of `node`, by decreasing count of shared edges and then lift. @param {number} node */
  findNeighbors(node) {
    const counts = new Int32Array(this.names.length);
    for (const edge of this.getEdges(node)) {
      for (let entry = this.edgeIndptr[edge]; entry < this.edgeIndptr[edge + 1]; entry++) {
        counts[this.members[entry]]++;
      }
    }
    const scale = (this.edges?.total ?? 0) / this.getDegree(node);
    const neighbors = [];
    for (let other = 0; other < counts.length; other++) {
      const count = counts[other];
      if (count && other !== node) {
        neighbors.push({ node: other, count, lift: (count * scale) / this.getDegree(other) });
      }
    }
    return neighbors.sort((a, b) => b.count - a.count || b.lift - a.lift);
  }

  /** @param {Iterable<number>} edges */
  countByPeriod(edges) {
    const counts = this.periods.map(() => 0);
    for (const edge of edges) {
      const period = this.edges?.periods[edge] ?? -1;
      if (period >= 0) counts[period]++;
    }
    return counts;
  }

  /** Return one of each set of equal `edges` with their number, the most frequent first. @param {number[]} edges */
  countRepeats(edges) {
    /** @type {Map<number, {edge: number, count: number}>} */
    const repeats = new Map();
    for (const edge of edges) {
      const original = this.edges?.originals[edge] ?? edge;
      const entry = repeats.get(original) ?? { edge, count: 0 };
      entry.count++;
      repeats.set(original, entry);
    }
    return [...repeats.values()].sort((a, b) => b.count - a.count);
  }
}
