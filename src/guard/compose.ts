import { join } from 'node:path';
import { Reserve } from '../platform/reserve';
import type { Workspace } from '../platform/workspace';
import { Checkpoints } from '../runguard/checkpoints';
import { coverageFor } from '../runguard/coverage';
import { RunGuard } from '../runguard/runguard';
import { Snapshot } from '../runguard/snapshot';
import { BlobStore } from '../runguard/store';
import { Wrapper } from '../sandbox/linux/wrapper';
import { Assessor } from './assess/assessor';
import { Sandbox } from './confine/sandbox';
import { Wrappers } from './confine/wrappers';
import { Dispatcher } from './execute/dispatcher';
import { Tickets } from './execute/tickets';
import { HookCalls } from './hooks/hook-calls';
import { Pipeline } from './pipeline';
import { Ledger } from './receipts/ledger';
import { Receipts } from './receipts/receipts';
import { Approvals } from './review/approvals';
import { ReviewQueue } from './review/review-queue';
import { Reviews } from './review/reviews';
import { Streams } from './review/streams';
import { UserPolicy } from './review/user-policy';
import { Authorship } from './state/authorship';
import { EditorSessions } from './state/editor-sessions';
import { Holds } from './state/holds';
import { OpenActions } from './state/open-actions';
import { loadShippedPolicies, PolicySource } from './state/policy-source';
import { Remembered } from './state/remembered';
import { WorkspaceInfo, type WorkspaceOptions } from './state/workspace-info';
import { createBackends } from './trial/backends';
import { TrialRunner } from './trial/trial-runner';
import { Storage } from './upkeep/storage';
import { GuardedRuns } from './verify/guarded-runs';
import { Verifier } from './verify/verifier';

export type Guard = ReturnType<typeof createGuard>;

/** The composition root. `installation` holds dist/ and policies/. `onChange` is called whenever the status or the receipts may have changed. */
export function createGuard(
  workspace: Workspace,
  installation: string,
  { onChange = () => {}, ...options }: WorkspaceOptions & { onChange?: () => void } = {},
) {
  const { stateDir } = workspace;
  const workspaceInfo = new WorkspaceInfo(workspace, { ...options, installation });
  const policies = new PolicySource(workspaceInfo, loadShippedPolicies(join(installation, 'policies')));
  const store = new BlobStore(
    join(stateDir, 'store-v1'),
    () => policies.current().policy.storage.quota * 1024 * 1024,
  );
  const reserve = new Reserve(stateDir);
  const authorship = Authorship.in(stateDir);
  const editors = new EditorSessions();
  const holds = new Holds(stateDir, reserve, onChange);
  const actions = new OpenActions(stateDir, onChange);
  const queue = new ReviewQueue(workspaceInfo, onChange);
  const receipts = new Receipts(new Ledger(stateDir), store, workspaceInfo, reserve, onChange);
  const remembered = new Remembered(stateDir, onChange);
  const assessor: Assessor = new Assessor({
    workspaceInfo,
    policies,
    store,
    authorship,
    remembered,
    isUnsaved: editors.isUnsaved,
    canConfine: async () => (await sandbox.probe())?.level !== 'none',
    isAgentsPort: (port) => sandbox.serves(port),
    activeRun: () => runs.status,
  });
  const snapshot = new Snapshot(stateDir, store, () =>
    coverageFor(assessor.classifier(), policies.current().policy.paths),
  );
  const runGuard = new RunGuard(new Checkpoints(stateDir, store, snapshot), store);

  const state = {
    workspaceInfo,
    policies,
    store,
    authorship,
    editors,
    holds,
    actions,
    queue,
    receipts,
    assessor,
    runGuard,
    reserve,
  };
  const storage = new Storage({ ...state, onChange });
  const userPolicy = new UserPolicy({ ...state, onChange });
  const runs = new GuardedRuns({ ...state, stateDir, onChange });
  const backends = createBackends(stateDir, join(installation, 'dist'), policies, editors);
  const trials = new TrialRunner({ ...state, backends, remembered, onChange });
  const verifier = new Verifier(state);
  const streams = new Streams(actions, queue, verifier);
  const approvals = new Approvals({ assessor, holds, queue, editors, receipts });
  const wrapper = new Wrapper(join(installation, 'dist'), () => workspaceInfo.places.roots);
  const tickets = new Tickets(workspace.stateHome, wrapper);
  const sandbox: Sandbox = new Sandbox({ ...state, remembered, wrapper, onChange });
  const wrappers: Wrappers = new Wrappers({
    ...state,
    approvals,
    verifier,
    sandbox,
    tickets,
    settle: (run, results, moment) => pipeline.settle(run, results, moment),
    tell: (conversation, notice) => hookCalls.note(conversation, notice),
  });
  const dispatcher = new Dispatcher({
    ...state,
    verifier,
    tickets,
    attend: (redemption) => wrappers.attend(redemption),
  });
  const pipeline: Pipeline = new Pipeline({
    ...state,
    trials,
    approvals,
    streams,
    dispatcher,
    wrappers,
    verifier,
  });
  const hookCalls: HookCalls = new HookCalls({ ...state, pipeline, verifier, wrappers, onChange });
  const reviews = new Reviews({ ...state, streams, dispatcher });

  runGuard.endAllBut([
    ...actions.all.map((action) => action.receipt.id),
    ...(runs.status ? [runs.status.id] : []),
  ]);
  return {
    ...state,
    backends,
    userPolicy,
    storage,
    hookCalls,
    remembered,
    trials,
    runs,
    verifier,
    sandbox,
    wrappers,
    pipeline,
    reviews,
  };
}
