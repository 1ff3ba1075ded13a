/** The ranking of names against a query. It gives the order of `hedgerow.exploration.search_names`. */

/** @type {Record<string, string>} */
const TRANSLITERATIONS = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
  ς: "σ",
};
const TRANSLITERATED = new RegExp(`[${Object.keys(TRANSLITERATIONS).join("")}]`, "g");

export const NO_MATCH = -1;

/** Return the words of `text`, in lower case and without accents. @param {string} text @returns {string[]} */
export function splitWords(text) {
  const unaccented = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const folded = unaccented.replace(TRANSLITERATED, (letter) => TRANSLITERATIONS[letter]);
  return folded.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/**
 * Return a function that gives a name's match level: 0 exact, 1 normalized, 2 words, 3 prefixes, 4 substrings.
 * @param {string} query
 */
export function createMatcher(query) {
  const queryWords = splitWords(query);
  const joinedQuery = queryWords.join("");
  const sortedQuery = queryWords.toSorted().join(" ");
  /** @param {string} name @param {string[]} words @param {string} joined */
  return (name, words, joined) => {
    if (name === query) return 0;
    if (!queryWords.length) return query && name.includes(query) ? 4 : NO_MATCH;
    if (!queryWords.every((word) => joined.includes(word))) return NO_MATCH;
    if (joined === joinedQuery) return 1;
    if (queryWords.every((word) => words.includes(word))) {
      return words.toSorted().join(" ") === sortedQuery ? 1 : 2;
    }
    return queryWords.every((prefix) => words.some((word) => word.startsWith(prefix))) ? 3 : 4;
  };
}
