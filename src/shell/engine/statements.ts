import { UNKNOWN } from '../call';
import type { Statement } from '../syntax/ast';
import { runCommand } from './command';
import { Expander } from './expand';
import { SILENT_SUCCESS, Stdin, type Line, type Result } from './line';
import { knownProgram } from './programs';
import { withRedirects } from './redirects';
import type { ShellState } from './state';

type Of<Type extends Statement['type']> = Extract<Statement, { type: Type }>;

const joined = (a: string | undefined, b: string | undefined) =>
  a === undefined || b === undefined ? undefined : a + b;

/** Follows a statement. Every branch that might run is read, so the effects found cover whichever does. */
export function runStatement(line: Line, statement: Statement, state: ShellState, stdin: Stdin): Result {
  const run = (inner: Statement, within = state) => line.run(inner, within, stdin);
  switch (statement.type) {
    case 'command':
      return withoutSecrets(line, () => runCommand(line, statement, state, stdin));
    case 'redirected':
      return withoutSecrets(line, () =>
        withRedirects(line, state, stdin, statement.redirects, (input) =>
          line.run(statement.body, state, input),
        ),
      );
    case 'sequence':
      return statement.statements.reduce((sofar: Result, each) => {
        const { output, succeeds } = run(each);
        settleFolder(state);
        line.budget.produce(output?.length ?? 0);
        return { output: state.jumped ? undefined : joined(sofar.output, output), succeeds };
      }, SILENT_SUCCESS);
    case 'chain':
      return runChain(line, statement, state, stdin);
    case 'pipeline':
      return runPipeline(line, statement, state, stdin);
    case 'subshell':
      return run(statement.body, state.copy());
    case 'for':
      return runFor(line, statement, state, stdin);
    case 'loop':
      // The second pass sees as unknown whatever the first one changed; a third covers what depends on that.
      for (let pass = 0; pass < 3; pass++) if (!perhaps(state, () => run(statement.body))) break;
      return {};
    case 'branches': {
      run(statement.head);
      settleFolder(state);
      const start = state.copy();
      for (const branch of statement.branches) {
        const within = start.copy();
        run(branch, within);
        settleFolder(within);
        state.blend(within);
      }
      return {};
    }
    case 'function':
      if (knownProgram(statement.name)) {
        const detail = `It redefines ${statement.name}, which would change what later commands do.`;
        line.findings.hazard('needs-review', detail, 'Give the function a name of its own.');
      }
      state.functions.set(statement.name, statement.body);
      return SILENT_SUCCESS;
    case 'test': {
      const expander = new Expander(line, state, stdin);
      for (const word of statement.words) expander.evaluated(word);
      if (expander.unresolved) line.findings.opaque('a test depends on something that is not known yet');
      return { output: '' };
    }
    case 'unreadable':
      line.findings.lapse(statement.why);
      run(statement.salvaged);
      return {};
  }
}

/** What is printed after reading a secret stays unknown, or it could end up in a path or a reason. */
function withoutSecrets({ findings, shellHost }: Line, read: () => Result): Result {
  const before = findings.reads.length;
  const result = read();
  const tainted =
    result.output &&
    findings.reads.slice(before).some((path) => shellHost.classOf(path, 'read') === 'protected');
  return tainted ? { succeeds: result.succeeds } : result;
}

/** Past the end of its `&&` chain, a `cd` to a missing folder has left the shell where it was. */
function settleFolder(state: ShellState): void {
  state.cwd = state.cwdAfterFailure ?? state.cwd;
  state.cwdAfterFailure = undefined;
}

/** Reads something that may or may not run. Returns whether that left anything newly unknown. */
function perhaps(state: ShellState, read: () => unknown): boolean {
  const before = state.copy();
  read();
  settleFolder(state);
  state.blend(before);
  return state.differsFrom(before);
}

function runChain(line: Line, { first, rest }: Of<'chain'>, state: ShellState, stdin: Stdin): Result {
  let result = line.run(first, state, stdin);
  /** The states in which the chain may have stopped. */
  const stops: ShellState[] = [];
  const gather = () => {
    settleFolder(state);
    for (const stop of stops.splice(0)) state.blend(stop);
  };
  for (const { operator, statement } of rest) {
    const certain = result.succeeds === true && stops.length === 0;
    if (operator === '||') {
      gather();
      // After a sure success the right side never runs, but known harm in it still stops the line.
      if (certain) line.run(statement, state.copy(), stdin);
      else perhaps(state, () => line.run(statement, state, stdin));
      result = certain ? result : {};
      continue;
    }
    if (!result.succeeds) stops.push(Object.assign(state.copy(), { cwdAfterFailure: state.cwdAfterFailure }));
    const next = line.run(statement, state, stdin);
    result = { output: certain ? joined(result.output, next.output) : undefined, succeeds: next.succeeds };
  }
  const certain = stops.length === 0;
  gather();
  return certain ? result : {};
}

function runPipeline(line: Line, { stages }: Of<'pipeline'>, state: ShellState, stdin: Stdin): Result {
  const contacts = line.findings.contactCount;
  let result: Result = {};
  stages.forEach((stage, position) => {
    const from = line.findings.contactCount > contacts ? 'network' : 'local';
    const within = state.copy();
    result = line.run(stage, within, position === 0 ? stdin : new Stdin({ from, text: result.output }));
    // zsh runs the last stage in the shell itself, and Bash does not.
    if (position === stages.length - 1) state.blend(within);
  });
  return { output: result.output };
}

function runFor(line: Line, { variable, values, body }: Of<'for'>, state: ShellState, stdin: Stdin): Result {
  const expander = new Expander(line, state, stdin);
  const items = values?.flatMap((word) => expander.fields(word)) ?? state.args?.slice(1) ?? [UNKNOWN];
  if (items.some((item) => item.includes(UNKNOWN)))
    line.findings.opaque('a loop runs over something that is not known yet');
  let output: string | undefined = '';
  for (const item of items) {
    const before = state.copy();
    state.set(variable, item);
    output = joined(output, line.run(body, state, stdin).output);
    settleFolder(state);
    if (state.jumped) state.blend(before);
  }
  return { output: state.jumped ? undefined : output };
}
