import { NATIVE, where } from './native';
import { isExact, isLocal } from './paths';
import { byName, type Recogniser, type Stage } from './stage';

const DIR_SWITCHES = /^(\/(-?[bcdlnqswx4]|[aot](:?[a-z-]+)?))+$/i;

/** In cmd a slash starts a switch anywhere in a word, and `=` separates words. */
const isOneOperand = (word: string): boolean => !/[/=]/.test(word);

const builtin =
  (recognise: (words: string[]) => Stage | undefined): Recogniser =>
  (args, input) =>
    input ? undefined : recognise(args.map(({ text }) => text));

export const CMD = byName({
  ...NATIVE,
  where,
  echo: builtin(() => ({ output: 'text' })),
  dir: builtin((words) =>
    words.every((word) => DIR_SWITCHES.test(word) || (isOneOperand(word) && isLocal(word)))
      ? { output: 'text' }
      : undefined,
  ),
  type: builtin((reads) =>
    reads.every((word) => isOneOperand(word) && isExact(word)) ? { output: 'text', reads } : undefined,
  ),
  'cd chdir': builtin((words) => {
    const [folder, ...more] = words[0]?.toLowerCase() === '/d' ? words.slice(1) : words;
    if (folder === undefined) return { output: 'text' };
    return more.length === 0 && isExact(folder) ? { output: 'text', enters: folder } : undefined;
  }),
});
