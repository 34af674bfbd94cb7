import { sha256 } from '../../core/digest';
import { onlyReads } from '../../core/effects';
import type { FileDiff } from '../../core/file-diff';
import { REDACTED } from '../../core/secrets';
import { capture } from '../../platform/capture';
import { UserError } from '../../platform/errors';
import type { Handlers } from '../../platform/rpc';
import { checkedRoot } from '../../platform/workspace';
import type { GuardApi, GuardStatus } from '../../protocol/guard-api';
import { explainPath } from '../assess/explain';
import type { Guard } from '../compose';
import { finishResultOf } from '../execute/answers';
import { receiptHandlers } from '../history/handlers';
import { revisionOf } from '../review/review-queue';
import type { EditorPeer, OpenActivity } from '../state/editor-sessions';
import { knownSecrets } from '../state/redactor';
import { previewUndo, undo } from '../undo';

const withoutSecrets = (diff: FileDiff, secrets: readonly string[]): FileDiff => ({
  ...diff,
  lines: diff.lines.map((line) => secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), line)),
});

const deadlineAfter = (seconds = Infinity) => Date.now() + seconds * 1000;

export function statusOf({
  workspaceInfo,
  policies,
  queue,
  holds,
  runs,
  actions,
  trials,
  remembered,
  storage,
  sandbox,
}: Guard): GuardStatus {
  return {
    pid: process.pid,
    roots: workspaceInfo.places.roots,
    policy: policies.current().status,
    pending: queue.view(),
    holds: holds.all,
    run: runs.status,
    fork: trials.status,
    confinement: sandbox.status,
    checkpoints: storage.status,
    measuring: trials.measuring,
    remembered: remembered.all,
    running: actions.all.map(({ receipt: { id, agent, summary } }) => ({ id, agent, summary })),
  };
}

/** The requests of one connection. */
export function handlersFor(guard: Guard, client: EditorPeer, stop: () => void): Handlers<GuardApi> {
  const {
    pipeline,
    reviews,
    runs,
    editors,
    receipts,
    queue,
    workspaceInfo,
    policies,
    holds,
    actions,
    trials,
    remembered,
  } = guard;
  const tied = new Set<string>();
  const abandon = async (id: string) => {
    await guard.wrappers.abort(id);
    await pipeline.finish(id, { abandoned: true });
  };
  // The connection may have closed before the action was admitted.
  const tie = (id: string) => {
    tied.add(id);
    client.closed.then(() => (tied.delete(id) ? abandon(id) : undefined)).catch(console.error);
  };

  /** Agents use real terminals too, so a request from one does not prove a person. */
  async function requirePerson(question: string): Promise<void> {
    guard.hookCalls.forgetAnswers();
    if (editors.isAttached(client)) return;
    const refuseDuringCommand = () => {
      const running = actions.commands[0]?.receipt;
      if (running)
        throw new UserError(
          `Refused while an agent's command is running (${running.agent}: ${running.summary}). Use the Firebreak panel, or try again when it ends.`,
        );
    };
    refuseDuringCommand();
    const [editor] = editors.all;
    if (editor && !(await editor.call('confirm', { question })))
      throw new UserError('This was not confirmed in the Firebreak panel.');
  }

  /** An agent can run `firebreak pending` too, so only a window is shown a secret's content. */
  const isHidden = (path: string) =>
    !editors.isAttached(client) && guard.assessor.classifier().classOf(path, 'read') === 'protected';
  const discreet = (diff: FileDiff): FileDiff =>
    isHidden(diff.path)
      ? { ...diff, lines: [], omitted: "A protected file's content is shown only in the panel." }
      : editors.isAttached(client)
        ? diff
        : withoutSecrets(diff, knownSecrets(workspaceInfo, {}));

  return {
    async propose({ proposal, wait, tied: isTied, hasInput }) {
      if (editors.isAttached(client)) {
        const noted = runs.noteActivity(proposal.agent).catch(console.error);
        // The action that opens a run belongs to it, but an edit must not wait for the first checkpoint.
        if (!runs.status && guard.runGuard.progress.state === 'ready') await noted;
      }
      const answer = await pipeline.begin(proposal, {
        executor: 'agent',
        input: hasInput ? async () => (await client.call('input', {})) ?? undefined : undefined,
        deadline: deadlineAfter(wait),
        gone: client.closed,
      });
      if (answer.admitted && isTied) tie(answer.id);
      return answer;
    },
    async finish({ id, ...ending }) {
      tied.delete(id);
      if (ending.cancelled) await guard.wrappers.abort(id);
      return finishResultOf(await pipeline.finish(id, { ...ending, abandoned: ending.cancelled }));
    },
    perform: ({ proposal, wait }) =>
      pipeline.begin(proposal, { executor: 'sink', deadline: deadlineAfter(wait), gone: client.closed }),

    hook: (request) => (guard.storage.prepare(), guard.hookCalls.handle(request, client.closed)),
    check: ({ proposal }) => pipeline.check(proposal),
    measure: ({ proposal }) => pipeline.check(proposal, { gone: client.closed }),
    cancelMeasurement: ({ id }) => (trials.cancel(id), null),
    probeFork: async () => (await guard.sandbox.probe({ afresh: true }), trials.probe()),

    ping: () => null,
    status() {
      const status = statusOf(guard);
      return {
        ...status,
        pending: status.pending.map((item) => ({ ...item, diffs: item.diffs.map(discreet) })),
      };
    },
    ...receiptHandlers(guard, { isHidden, discreet }),
    async collectGarbage() {
      await requirePerson('Drop the saved files that are past the time limit or the quota?');
      return { freed: await guard.storage.collect() };
    },

    async approve({ id, revision, remember, always, paths }) {
      const item = queue.awaiting(id);
      const { trust, agent, summary } = item.receipt;
      if ((remember && !trust) || (always && !item.always))
        throw new UserError(
          'This approval cannot be remembered: it answers for a write or a loss that must be judged each time.',
        );
      const edit = always ? item.always : undefined;
      if (edit) guard.userPolicy.edited(edit);
      await requirePerson(
        `Approve${(remember ?? always) ? ', and always allow,' : ''} ${agent}'s "${summary}"?`,
      );
      const review = await reviews.approve(item.receipt.id, revision ?? revisionOf(item), paths);
      if (review.result !== 'approved') return review;
      if (remember && trust) remembered.add(trust, summary);
      if (edit) await guard.userPolicy.apply(edit);
      return review;
    },
    async setPolicy({ key, value }) {
      await requirePerson(`Set ${key} to ${value} in your policy?`);
      await guard.userPolicy.apply({ keys: key.split('.'), value });
      return policies.current().status;
    },
    explainPath: ({ path }) => explainPath(path, guard),
    async trust({ id }) {
      const { trust, summary } = receipts.get(id);
      if (!trust)
        throw new UserError(
          'Trusting this command would not let it run: something that it does is stopped by the policy.',
        );
      await requirePerson(
        `Always allow ${trust.summary ?? `"${summary}", with the network and your credentials`}?`,
      );
      remembered.add(trust, summary);
      return null;
    },
    forget: ({ key }) => (remembered.forget(key), null),
    reject: ({ id, note }) => reviews.reject(id, note),
    async release({ agent }) {
      await requirePerson(`Release ${agent ?? 'every held agent'}?`);
      return { released: holds.release(agent) };
    },
    async previewUndo(request) {
      const preview = await previewUndo(request, guard);
      const files = preview.files.map((file) => ({ ...file, diff: file.diff && discreet(file.diff) }));
      return { ...preview, files };
    },
    undo: (request) => undo(request, guard, requirePerson),
    async acceptPolicy({ file, digest }) {
      await requirePerson(`Accept ${file}, which loosens your policy?`);
      return policies.accept(file, digest);
    },
    startRun: ({ scope }) => runs.start(scope),
    async endRun() {
      await requirePerson('End the guarded run?');
      return runs.end();
    },
    confirmPerson: async ({ question }) => (await requirePerson(question), null),
    async stop() {
      await requirePerson("Stop Firebreak's guard?");
      stop();
      return null;
    },

    attach({ roots }) {
      const checked = roots.map((root) => checkedRoot(root, workspaceInfo.workspace.stateHome));
      workspaceInfo.setRoots([...editors.roots, ...checked]);
      editors.attach(client, checked);
      guard.storage.prepare();
      guard.sandbox.probe().catch(console.error);
      // A remote probe would upload the workspace of every window that opens.
      if (trials.status.state === 'untried' && !trials.status.remote) void trials.probe();
      return statusOf(guard);
    },
    unsaved: ({ paths }) => (editors.setUnsaved(client, paths), null),
    async beginActivity({ id, activity }) {
      editors.begin(client, id, activity);
      // A command that only reads cannot be the author of any change.
      if (activity.kind === 'terminal' && activity.command.trim()) {
        const action = { kind: 'command', command: activity.command, shell: 'posix' } as const;
        const { learnt, effects } = await pipeline.check({ agent: 'user', action });
        if (learnt === 'read' && onlyReads(effects)) editors.dismiss(client, id);
      }
      return null;
    },
    async endActivity({ id }) {
      await editors.end(client, id, (activity) => accountFor(activity, guard));
      return null;
    },
  };
}

async function accountFor(activity: OpenActivity, { runs, runGuard, authorship }: Guard): Promise<void> {
  if (activity.kind === 'terminal') return runs.acceptPersonsCommand(activity.since);
  if (activity.agent) for (const path of activity.paths) authorship.amend(path, capture(path, sha256));
  await runGuard.acceptTrees(activity.paths);
}
