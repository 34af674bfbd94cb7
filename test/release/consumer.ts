// An extension written for the release. It is only compiled, and names every type, field and value.
import type {
  ActionResult,
  CallOptions,
  CommandInput,
  CommandResult,
  Edit,
  EditInput,
  FirebreakApi,
  Result,
  ScopeInput,
  ScopeResult,
  Session,
} from 'firebreak';

const verdicts: Result['verdict'][] = ['ALLOW', 'QUARANTINE', 'BLOCK'];
const outcomes: Result['outcome'][] = ['kept', 'prevented', 'awaiting-review', 'restored', 'held'];

const edits: Edit[] = [
  { op: 'write', path: 'a', text: 'one' },
  { op: 'replace', path: 'a', oldText: 'one', newText: 'two' },
  { op: 'replace', path: 'a', oldText: 'two', newText: 'three', all: true },
  { op: 'rename', path: 'a', to: 'b' },
  { op: 'delete', path: 'b' },
];

const describe = ({ verdict, outcome, reason }: Result): [number, number, string] => [
  verdicts.indexOf(verdict),
  outcomes.indexOf(outcome),
  reason,
];

export async function work(api: FirebreakApi, signal: AbortSignal) {
  const version: 1 = api.version;
  const session: Session = api.openSession('publisher.name');
  const options: CallOptions[] = [{}, { signal }];

  const scope: ScopeInput = { globs: ['src/**'] };
  const narrowed: ScopeResult = await session.narrowScope(scope);
  const scopes: string[][] = narrowed.scopes;

  const edit: EditInput = { edits };
  await session.proposeEdit(edit);
  const edited: ActionResult = await session.proposeEdit(edit, options[0]);

  const command: CommandInput = { command: 'npm test', cwd: 'src' };
  await session.runCommand({ command: 'ls' });
  const ran: CommandResult = await session.runCommand(command, options[1]);

  const ids: string[] = [edited.receiptId, ran.receiptId];
  const texts: (string | undefined)[] = [edited.message, ran.message, ran.stdout, ran.stderr];
  const exitCode: number | undefined = ran.exitCode;
  const truncated: boolean | undefined = ran.truncated;
  return { version, scopes, ids, texts, exitCode, truncated, results: [narrowed, edited, ran].map(describe) };
}

// This fails if the declarations have decayed to `any`.
// @ts-expect-error A write needs its text.
export const incomplete: Edit = { op: 'write', path: 'a' };
