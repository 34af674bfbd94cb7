// Programs that both shells launch. They split their own command line, so quoting hides no option.
import { isExact, isLocal } from './paths';
import type { Recogniser, Word } from './stage';

/** A backslash before a closing quote escapes it, and the program would see other words than these. */
const textsOf = (args: Word[]): string[] | undefined =>
  args.some(({ text, quoted }) => quoted && text.endsWith('\\')) ? undefined : args.map(({ text }) => text);

const SUMMARY = /^--(stat|shortstat|numstat|name-only|name-status)$/;

/** The options that print no file's content, write nothing and launch nothing. */
const GIT_OPTIONS = new Map([
  [
    'status',
    /^(-[sb]+|-u(no|normal|all)?|--(short|branch|long|ignored|porcelain(=v[12])?|untracked-files(=\w+)?))$/,
  ],
  [
    'log',
    /^(-n?\d+|-n|--(oneline|graph|all|decorate|reverse|follow|first-parent|(no-)?merges|no-color|(max-count|author|since|until|grep)=.*))$/,
  ],
  ['diff', /^--(cached|staged|no-color)$/],
]);

const git: Recogniser = (args, input) => {
  const words = textsOf(args) ?? [];
  const [subcommand = '', ...rest] = words[0] === '--no-pager' ? words.slice(1) : words;
  const known = GIT_OPTIONS.get(subcommand);
  if (!known || input) return undefined;
  const isPlain = (word: string) =>
    word.startsWith('-') ? word === '--' || known.test(word) || SUMMARY.test(word) : isLocal(word);
  // PowerShell drops a bare `--` in some versions, so what follows one must be plain too.
  const options = rest.includes('--') ? rest.slice(0, rest.indexOf('--')) : rest;
  const printsPatch = subcommand === 'diff' && !options.some((word) => SUMMARY.test(word));
  return rest.every(isPlain) && !printsPatch ? { output: 'text' } : undefined;
};

const findstr: Recogniser = (args) => {
  const words = textsOf(args) ?? [];
  const firstOperand = words.findIndex((word) => !/^\/([belrixvnmop]+$|c:.)/i.test(word));
  const operands = firstOperand < 0 ? [] : words.slice(firstOperand);
  if (words.length === 0 || operands.some((word) => /^([/-]|$)/.test(word))) return undefined;
  const reads = words.some((word) => /^\/c:/i.test(word)) ? operands : operands.slice(1);
  return reads.every(isExact) ? { output: 'text', reads } : undefined;
};

export const where: Recogniser = (args, input) =>
  !input && textsOf(args)?.every((word) => /^[\w.*?-]+$/.test(word)) ? { output: 'text' } : undefined;

export const NATIVE = { 'git git.exe': git, 'findstr findstr.exe': findstr, 'where.exe': where };
