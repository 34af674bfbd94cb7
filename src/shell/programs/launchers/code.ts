import type { Call } from '../../call';
import { needsReview } from '../files/define';

export const isStandardInput = (path: string): boolean =>
  /^(-|\/dev\/stdin|\/(dev|proc\/self)\/fd\/0)$/.test(path);

export function opensPrompt(call: Call): void {
  needsReview(
    call,
    `${call.name} would open a prompt, and what is typed into it later is not seen.`,
    'Pass the code as an argument, or put it in a file and run that.',
  );
}

/** The program takes its code from standard input, and that code is not read here. */
export function runsInput(call: Call): void {
  call.opaque(`${call.name} runs the code that it is given`);
  if (call.input.from === 'none') opensPrompt(call);
  if (call.input.from === 'network')
    needsReview(
      call,
      `It runs downloaded code: ${call.name} would run whatever the server sends.`,
      'Download it to a file, read it, and then run that file.',
    );
}

export function runsFile(call: Call, path: string): void {
  if (isStandardInput(path)) return runsInput(call);
  call.runsScript(path);
  call.opaque(`${call.name} runs the code in ${path}`);
}

/** A launcher that is given no command starts the user's shell. */
export const runsLoginShell = (call: Call): void => call.run(['sh']);

export const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Splits at blanks, with quotes and backslashes, as xargs and `env -S` do. */
export function splitWords(text: string): string[] {
  return (text.match(/(?:[^ \t\n'"\\]|\\[^]|'[^']*'|"[^"]*")+/g) ?? []).map((word) =>
    word.replace(/\\([^])|'([^']*)'|"([^"]*)"/g, '$1$2$3'),
  );
}
