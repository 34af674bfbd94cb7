/** Characters that draw nothing or reorder their neighbours. An emoji's own style selector is harmless. */
const HIDDEN =
  /(?!(?<=\p{Extended_Pictographic})\uFE0F)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

const nameOf = (character: string): string =>
  `⟨U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}⟩`;

/** One line of untrusted text, with each hidden character spelt out. */
export const visibleLine = (text: string): string =>
  text.replace(HIDDEN, (character) => (character === '\n' ? '↵' : nameOf(character)));

/** The same for a block, which keeps its line breaks and tabs. */
export const visibleBlock = (text: string): string =>
  text.replace(HIDDEN, (character) => ('\n\t'.includes(character) ? character : nameOf(character)));

/** For notifications, picks and tooltips, where the editor renders `[text](link)` and `$(icon)`. */
export const inertLine = (text: string): string => visibleLine(text).replace(/([\]$])\(/g, '$1\u200A(');
