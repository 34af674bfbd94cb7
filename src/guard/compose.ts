import { join } from 'node:path';
import { Reserve } from '../platform/reserve';
import type { Workspace } from '../platform/workspace';
import { Windows } from '../runguard/checkpoints';
import { coverageFor } from '../runguard/coverage';
import { RunGuard } from '../runguard/runguard';
import { Snapshot } from '../runguard/snapshot';
import { BlobStore } from '../runguard/store';
import { Judge } from './assess/assessor';
import { Dispatcher } from './execute/dispatcher';
import { HookCalls } from './hooks/hook-calls';
import { Pipeline } from './pipeline';
import { Ledger } from './receipts/ledger';
import { Receipts } from './receipts/receipts';
import { ReviewQueue } from './review/review-queue';
import { Reviews } from './review/reviews';
import { Streams } from './review/streams';
import { UserPolicy } from './review/user-policy';
import { Authorship } from './state/authorship';
import { People } from './state/editor-sessions';
import { Holds } from './state/holds';
import { OpenActions } from './state/open-actions';
import { loadShippedPolicies, PolicySource } from './state/policy-source';
import { Remembered } from './state/remembered';
import { Site, type Surroundings } from './state/workspace-info';
import { createBackends } from './trial/backends';
import { Measurer } from './trial/trial-runner';
import { Storage } from './upkeep/storage';
import { Runs } from './verify/guarded-runs';
import { Settler } from './verify/verifier';

export type Guard = ReturnType<typeof createGuard>;

/** The composition root. `installation` holds dist/ and policies/. `onChange` is called whenever the status or the receipts may have changed. */
export function createGuard(
  workspace: Workspace,
  installation: string,
  { onChange = () => {}, ...surroundings }: Surroundings & { onChange?: () => void } = {},
) {
  const { stateDir } = workspace;
  const site = new Site(workspace, { ...surroundings, installation });
  const policies = new PolicySource(site, loadShippedPolicies(join(installation, 'policies')));
  const store = new BlobStore(
    join(stateDir, 'store-v1'),
    () => policies.current().policy.storage.quota * 1024 * 1024,
  );
  const reserve = new Reserve(stateDir);
  const authorship = Authorship.in(stateDir);
  const people = new People();
  const holds = new Holds(stateDir, reserve, onChange);
  const actions = new OpenActions(stateDir, onChange);
  const queue = new ReviewQueue(site, onChange);
  const receipts = new Receipts(new Ledger(stateDir), store, site, reserve, onChange);
  const remembered = new Remembered(stateDir, onChange);
  const judge: Judge = new Judge({
    site,
    policies,
    store,
    authorship,
    remembered,
    isUnsaved: people.isUnsaved,
    activeRun: () => runs.status,
  });
  const snapshot = new Snapshot(stateDir, store, () =>
    coverageFor(judge.classifier(), policies.current().policy.paths),
  );
  const runGuard = new RunGuard(new Windows(stateDir, store, snapshot), store);

  const state = {
    site,
    policies,
    store,
    authorship,
    people,
    holds,
    actions,
    queue,
    receipts,
    judge,
    runGuard,
    reserve,
  };
  const storage = new Storage({ ...state, onChange });
  const userPolicy = new UserPolicy({ ...state, onChange });
  const runs = new Runs({ ...state, stateDir, onChange });
  const backends = createBackends(stateDir, join(installation, 'dist'), policies, people);
  const measurer = new Measurer({ ...state, backends, remembered, onChange });
  const settler = new Settler(state);
  const streams = new Streams(actions, queue, settler);
  const dispatcher = new Dispatcher({ ...state, settler });
  const pipeline = new Pipeline({ ...state, measurer, streams, dispatcher });
  const hookCalls = new HookCalls({ ...state, pipeline, settler, onChange });
  const reviews = new Reviews({ ...state, streams, dispatcher });

  runGuard.endAllBut([
    ...actions.commands.map((action) => action.receipt.id),
    ...(runs.status ? [runs.status.id] : []),
  ]);
  return {
    ...state,
    backends,
    userPolicy,
    storage,
    hookCalls,
    remembered,
    measurer,
    runs,
    settler,
    pipeline,
    reviews,
  };
}
