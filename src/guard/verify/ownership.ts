import type { Effect } from '../../core/effects';
import type { PathChange } from '../../core/entries';
import type { Heads } from '../../runguard/checkpoints';
import type { RunGuard } from '../../runguard/runguard';
import { without } from '../../runguard/subtrees';
import { admits } from '../assess/approved-writes';
import type { Assessor } from '../assess/assessor';
import { findDrift, type DriftFindings } from '../assess/drift';
import type { EditorSessions } from '../state/editor-sessions';
import type { OpenAction, OpenActions } from '../state/open-actions';

export interface OwnershipParts {
  assessor: Assessor;
  runGuard: RunGuard;
  editors: EditorSessions;
  actions: OpenActions;
}

/** What a fenced command's sandbox knows about it. */
export interface Witness {
  saw(change: PathChange): boolean;
  paths(): string[];
  isGranted(effect: Effect): boolean;
  secrets: RegExp;
  refused: readonly Effect[];
}

const isWhollyRead = ({ receipt }: OpenAction) => receipt.learnt === 'read';

/** Of the changes in a command's checkpoint, finds those that it answers for, and the drift among them. */
export async function answerableChanges(
  action: OpenAction,
  changes: PathChange[],
  heads: Heads,
  { assessor, runGuard, editors, actions }: OwnershipParts,
  witness?: Witness,
): Promise<DriftFindings> {
  // After a crash the witness is gone, but a fence lets only ordinary files be written.
  const classifier = assessor.classifier(action.terms.policy);
  const couldHaveMade = (change: PathChange) =>
    witness?.saw(change) ??
    (action.receipt.confinement !== 'fenced' || classifier.classOf(change.path, 'modify') === 'workspace');
  const admitsFor = ({ terms, admitted }: OpenAction) => admits(admitted, assessor.classifier(terms.policy));
  const driftFor = (command: OpenAction, some: PathChange[]) =>
    findDrift(some, heads, {
      resolver: assessor.resolver(command.terms),
      decisionContext: assessor.decisionContext(command.terms),
      isAdmitted: admitsFor(command),
      ...(command === action &&
        witness && { secrets: witness.secrets, isGranted: (effect) => witness.isGranted(effect) }),
    });
  const others = actions.commands
    .filter((each) => each !== action)
    .map((command) => ({
      command,
      admitted: new Set(command.admitted.paths),
      sees: runGuard.changedIn(command.receipt.id),
    }));
  const isAdmitted = admitsFor(action);
  // A change is left only to a checkpoint that has it, or nobody would ever check it.
  const isAnothers = (change: PathChange) =>
    !isAdmitted(change) &&
    others.some(
      ({ command, admitted, sees }) =>
        sees.has(change.path) &&
        (admitted.has(change.path) || (isWhollyRead(action) && !isWhollyRead(command))),
    );
  const [isBusy, edited] = [editors.busyPaths(), actions.editedPaths];
  let own = without(
    changes,
    (change) =>
      !couldHaveMade(change) ||
      isBusy(change.path) ||
      edited.has(change.path) ||
      (!witness && isAnothers(change)),
  );
  let findings = await driftFor(action, own);
  for (const { command, sees } of others) {
    if (findings.drift.size === 0 || witness) break;
    // What another running command was entitled to do is left for that one's check.
    const { drift } = findings;
    const theirs = await driftFor(command, own);
    own = without(own, ({ path }) => drift.has(path) && !theirs.drift.has(path) && sees.has(path));
    findings = await driftFor(action, own);
  }
  return findings;
}
