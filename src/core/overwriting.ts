/** A reformatted, refactored or regenerated text keeps far more of its words than this. */
const KEPT_SHARE = 0.2;
const MAX_COMPARED_BYTES = 1024 * 1024;

const wordsOf = (content: Buffer) => new Set(content.toString().match(/\p{L}[\p{L}\p{N}_]+/gu));
const isText = (content: Buffer) => content.length <= MAX_COMPARED_BYTES && !content.includes(0);

/** Whether the new content takes the old text's place, instead of building on it. */
export function overwrites(before: Buffer | undefined, after: Buffer | undefined): boolean {
  if (!before || !after || !isText(before) || after.length > MAX_COMPARED_BYTES) return false;
  const [old, now] = [wordsOf(before), wordsOf(after)];
  return [...old].filter((word) => now.has(word)).length < old.size * KEPT_SHARE;
}
