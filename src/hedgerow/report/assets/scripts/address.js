/** The selection, which is kept in the URL fragment as `#member=ID`, `#group=ID` or `#community=LABEL`. */

/** @typedef {"member" | "group" | "community"} Kind */
/** @typedef {{kind: Kind, key: string}} Address */

/** @type {Kind[]} */
const KINDS = ["member", "group", "community"];

/** @param {Address} address */
export function formatFragment({ kind, key }) {
  return `#${kind}=${encodeURIComponent(key)}`;
}

/** @returns {Address | null} */
export function readAddress() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const kind = KINDS.find((name) => parameters.has(name));
  return kind ? { kind, key: parameters.get(kind) ?? "" } : null;
}

/** Go to `address`, and notify the listeners also if it is the current one. @param {Address | null} address */
export function navigateTo(address) {
  const url = new URL(address ? formatFragment(address) : "", location.href);
  if (url.href !== location.href) history.pushState(null, "", url);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
