import { visibleLine } from '../text/visible-text';

/** Thrown to end a command with an exit status, once it has printed what it has to say. */
export class Exit extends Error {
  constructor(readonly code: number) {
    super(`exit ${code}`);
  }
}

/** Each argument is one line. Text from agents can neither add lines nor drive the terminal. */
export const print = (...lines: string[]): void =>
  void process.stdout.write(`${lines.map(visibleLine).join('\n')}\n`);

export const warn = (line: string): void => void process.stderr.write(`${visibleLine(line)}\n`);

export const printJson = (value: unknown): void => void process.stdout.write(`${JSON.stringify(value)}\n`);

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
