/** The contents of the profile of a node, an edge or a community. */

/** @import { Address } from "#address" */
/** @import { Dataset } from "#dataset" */

import { capitalize, createElement, formatCount, formatNumber } from "#dom";
import {
  createActivityChart,
  createCommunityLink,
  createLink,
  createNodeLink,
  createNote,
  createTable,
} from "#widgets";

/**
 * `focus` is the selected node or -1, and `related` the nodes that the map highlights, the most important first.
 * @typedef {{kicker: string, title: string, parts: Node[], focus: number, related: number[]}} Profile
 */

const INITIAL_MEMBER_COUNT = 100;
const MAX_INLINE_MEMBERS = 6;
const MAX_HIGHLIGHTED_NEIGHBORS = 30;

/** @param {Dataset} dataset @param {Address} address @returns {Profile} */
export function buildProfile(dataset, address) {
  if (address.kind === "community" && address.key === "") return buildCommunityList(dataset);
  const index = dataset.findIndex(address);
  if (index < 0) {
    const parts = [createNote("This page holds nothing of that name.")];
    return { kicker: "Not found", title: address.key, parts, focus: -1, related: [] };
  }
  const builders = { member: buildNodeProfile, group: buildEdgeProfile, community: buildCommunityProfile };
  return builders[address.kind](dataset, index);
}

/** @param {Dataset} dataset @param {number} node @returns {Profile} */
function buildNodeProfile(dataset, node) {
  const { terms } = dataset;
  const edges = [...dataset.getEdges(node)];
  const neighbors = dataset.findNeighbors(node);
  const degree = dataset.getDegree(node);
  const parts = [];
  if (dataset.nodes.degrees) {
    const partners = edges.length ? `, with ${formatCount(neighbors.length, "partner", "partners")}` : "";
    parts.push(createLead(`In ${formatCount(degree, terms.edge, terms.edges)}${partners}.`));
  }
  parts.push(...describeCommunity(dataset, dataset.nodes.communities[node]));
  if (edges.length < degree) parts.push(createNote(`This page leaves out these ${terms.edges}.`));
  else if (dataset.edges?.isCut) parts.push(createNote(`Partners in few ${terms.edges} are left out.`));
  parts.push(...describeActivity(dataset, edges));
  if (neighbors.length) {
    parts.push(
      createTable("partners", ["Strongest partners", "Together", "Lift"], neighbors, (neighbor) => [
        createNodeLink(dataset, neighbor.node),
        formatNumber(neighbor.count),
        `${formatNumber(neighbor.lift)}×`,
      ]),
      createNote(`Lift is the shared ${terms.edges} over what two unrelated ${terms.nodes} would share.`),
    );
  }
  parts.push(...listEdges(dataset, edges));
  const related = neighbors.slice(0, MAX_HIGHLIGHTED_NEIGHBORS).map((neighbor) => neighbor.node);
  return { kicker: terms.node, title: dataset.names[node], parts, focus: node, related };
}

/** @param {Dataset} dataset @param {number} edge @returns {Profile} */
function buildEdgeProfile(dataset, edge) {
  const { terms, edges, periods } = dataset;
  const members = dataset.sortByDegree(dataset.getMembers(edge));
  const size = edges?.sizes[edge] ?? 0;
  const period = periods[edges?.periods[edge] ?? -1];
  const parts = [
    createLead(`${formatCount(size, terms.node, terms.nodes)}${period ? ` · ${period}` : ""}`),
    ...describeCommunity(dataset, edges?.communities[edge] ?? -1),
    listMembers(dataset, members),
  ];
  if (members.length < size) parts.push(createNote(`${formatNumber(size - members.length)} are left out.`));
  return { kicker: terms.edge, title: dataset.getEdgeTitle(edge), parts, focus: -1, related: members };
}

/** @param {Dataset} dataset @param {number} community @returns {Profile} */
function buildCommunityProfile(dataset, community) {
  const { terms } = dataset;
  const members = dataset.getCommunityNodes(community);
  const edges = dataset.getCommunityEdges(community);
  const isComplete = dataset.edges && !dataset.edges.isCut;
  const majority = isComplete
    ? `, the majority in ${formatCount(edges.length, terms.edge, terms.edges)}`
    : "";
  const parts = [
    createLead(`${formatCount(members.length, terms.node, terms.nodes)}${majority}.`),
    ...listTraits(dataset, community),
    ...(isComplete ? describeActivity(dataset, edges) : []),
    listMembers(dataset, members),
    ...listEdges(dataset, edges),
    createElement("p", {}, [createLink("community", "", `Every ${terms.community.toLowerCase()}`)]),
  ];
  const title = dataset.getCommunityName(community);
  return { kicker: terms.community, title, parts, focus: -1, related: members };
}

/** @param {Dataset} dataset @returns {Profile} */
function buildCommunityList(dataset) {
  const { terms, nodes, communities } = dataset;
  const members = Map.groupBy(dataset.sortByDegree(nodes.ids.keys()), (node) => nodes.communities[node]);
  const present = [...communities.labels.keys()].filter((community) => members.has(community));
  /** @param {number} community */
  function getCells(community) {
    const own = members.get(community) ?? [];
    return [
      createCommunityLink(dataset, community),
      createNodeLink(dataset, own[0]),
      formatNumber(own.length),
    ];
  }
  const header = [terms.community, "Busiest", capitalize(terms.nodes)];
  const parts = [createTable("communities", header, present, getCells, INITIAL_MEMBER_COUNT)];
  return { kicker: "List", title: `Every ${terms.community.toLowerCase()}`, parts, focus: -1, related: [] };
}

/** @param {string} text */
function createLead(text) {
  return createElement("p", { class: "lead" }, [text]);
}

/** @param {Dataset} dataset @param {number} community */
function describeCommunity(dataset, community) {
  if (community < 0) return [];
  return [
    createElement("p", {}, [createCommunityLink(dataset, community)]),
    ...listTraits(dataset, community),
  ];
}

/** @param {Dataset} dataset @param {number} community */
function listTraits({ communities }, community) {
  const items = communities.traits[community].map((text) => createElement("li", {}, [text]));
  const parts = items.length ? [createElement("ul", { class: "traits" }, items)] : [];
  return communities.caveat ? [...parts, createNote(communities.caveat)] : parts;
}

/** @param {Dataset} dataset @param {number[]} edges */
function describeActivity(dataset, edges) {
  const counts = dataset.countByPeriod(edges);
  return counts.length > 1 && counts.some(Boolean) ? [createActivityChart(dataset, counts)] : [];
}

/** @param {Dataset} dataset @param {number[]} members */
function listMembers(dataset, members) {
  const columnCount = dataset.nodes.degrees ? 2 : 1;
  const header = [dataset.terms.nodes, dataset.terms.edges].map(capitalize).slice(0, columnCount);
  /** @param {number} node */
  const getCells = (node) =>
    [createNodeLink(dataset, node), formatNumber(dataset.getDegree(node))].slice(0, columnCount);
  return createTable("members", header, members, getCells, INITIAL_MEMBER_COUNT);
}

/** List `edges` by title, the latest first, or else by their members. @param {Dataset} dataset @param {number[]} edges */
function listEdges(dataset, edges) {
  const { terms, periods, edges: table } = dataset;
  if (!table || !edges.length) return [];
  if (!table.titles) {
    const getCells = (/** @type {{edge: number, count: number}} */ { edge, count }) => [
      formatMembers(dataset, edge, table.ids[edge], table.sizes[edge]),
      formatNumber(count),
    ];
    return [createTable("groups", [capitalize(terms.edges), "Times"], dataset.countRepeats(edges), getCells)];
  }
  const columnCount = periods.length ? 3 : 2;
  /** @param {number} edge */
  const getCells = (edge) =>
    [
      createLink("group", table.ids[edge], dataset.getEdgeTitle(edge)),
      formatNumber(table.sizes[edge]),
      periods[table.periods[edge]] ?? "",
    ].slice(0, columnCount);
  const header = [terms.edges, terms.nodes, "when"].map(capitalize).slice(0, columnCount);
  const latestFirst = edges.toSorted((a, b) => table.periods[b] - table.periods[a]);
  return [createTable("groups", header, latestFirst, getCells)];
}

/** @param {Dataset} dataset @param {number} edge @param {string} id @param {number} size */
function formatMembers(dataset, edge, id, size) {
  const shown = dataset.sortByDegree(dataset.getMembers(edge)).slice(0, MAX_INLINE_MEMBERS);
  const links = shown.map((node) => createNodeLink(dataset, node));
  if (size > shown.length) links.push(createLink("group", id, `${formatNumber(size - shown.length)} more`));
  return createElement("span", {}, links.flatMap((link) => [" · ", link]).slice(1));
}
