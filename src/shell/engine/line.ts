import { isAbsolute, sep } from 'node:path';
import { isUnknown, type Input } from '../call';
import type { Budget } from '../limits';
import type { Statement } from '../syntax/ast';
import type { ShellHost } from '../world';
import type { Files } from './files';
import type { Findings } from './findings';
import type { ShellState } from './state';
import type { Tree } from './tree';

/** What the reading of one line shares. */
export interface Line {
  shellHost: ShellHost;
  budget: Budget;
  findings: Findings;
  tree: Tree;
  files: Files;
  memory: Map<string, unknown>;
  /** The secret values in the caller's environment. */
  secrets: string[];
  run(statement: Statement, state: ShellState, stdin: Stdin): Result;
  runText(script: string, state: ShellState, stdin: Stdin): Result;
}

export interface Result {
  /** Everything that it prints, where that is known. */
  output?: string;
  /** It cannot fail. */
  succeeds?: boolean;
}

export const SILENT_SUCCESS: Result = { output: '', succeeds: true };

/** Standard input. Once one program may have read some of it, what is left is unknown. */
export class Stdin {
  private consumed = false;

  constructor(private readonly input: Input = { from: 'none' }) {}

  take(): Input {
    const input = this.consumed ? { from: this.input.from } : this.input;
    this.consumed = true;
    return input;
  }
}

/** Resolves a path as typed. Undefined, and the line opaque, when the path or its folder is not known. */
export function locate(
  { tree, findings }: Line,
  cwd: string,
  path: string,
  followLast: boolean,
): string | undefined {
  const absolute = isAbsolute(path) ? path : `${cwd}${sep}${path}`;
  if (isUnknown(absolute)) return void findings.opaque('a path depends on something that is not known yet');
  return path === '' ? undefined : tree.resolve(absolute, followLast);
}
