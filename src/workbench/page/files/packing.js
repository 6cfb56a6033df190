// Files as one word for an address: JSON pairs of path and contents, deflated, in URL-safe base64.
// Links are kept, so a later release must still read this format.

/** @import { Contents } from "../types.js" */

import { fromBase64, isContents, isPlainPath, toBase64 } from "./contents.js";

/** As much as a request may hold. A link could otherwise unpack to a thousand times its size. */
export const MAX_BYTES = 10_000_000;

/** @param {Iterable<[string, Contents]>} files */
export async function pack(files) {
  const stream = new Blob([JSON.stringify([...files])]).stream();
  const deflated = new Response(stream.pipeThrough(new CompressionStream("deflate")));
  const base64 = toBase64(new Uint8Array(await deflated.arrayBuffer()));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {string} packed
 * @returns {Promise<Map<string, Contents> | null>} Null if it is damaged, or too large.
 */
export async function unpack(packed) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_BYTES) controller.error();
      else controller.enqueue(chunk);
    },
  });
  try {
    const stream = new Blob([
      fromBase64(packed.replaceAll("-", "+").replaceAll("_", "/")),
    ]).stream();
    const inflated = stream.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
    /** @type {Map<string, Contents>} */
    const files = new Map(await new Response(inflated).json());
    const isSound = [...files].every(
      ([path, contents]) => isPlainPath(path) && isContents(contents),
    );
    return isSound ? files : null;
  } catch {
    return null;
  }
}
