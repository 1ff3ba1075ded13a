/** Decoding of the data blocks, which are gzip in base64. */

/** @param {Element} script */
export function decodePayload(script) {
  const binary = atob(script.textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}
