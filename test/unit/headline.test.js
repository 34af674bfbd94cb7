const assert = require('node:assert/strict');
const { headlineFor } = require('../../src/editor/headline.ts');

const CLAUDE = { name: 'Claude Code', state: 'connected' };
const PROBLEM = { file: 'policy.yaml', line: 3, message: 'unknown key' };
const HOLD = { reason: 'HEAD moved.' };
const NO_FORK = { state: 'unavailable', cause: 'bwrap is missing' };
const NO_FOLDER = { kind: 'unavailable', cause: 'No folder is open.' };

const STAGED = { level: 'staged' };
const LANDLOCK = { level: 'landlock', cause: 'user namespaces are refused' };
const NO_SANDBOX = { level: 'none', cause: 'perl is not installed' };

function situation({
  mode = 'enforce',
  reads = 'QUARANTINE',
  problems = [],
  status,
  roots = ['/p'],
  refusals = [],
  ...rest
}) {
  const calm = { holds: [], pending: [], fork: { state: 'working' }, checkpoints: { state: 'ready' } };
  return {
    link: {
      kind: 'up',
      status: {
        ...calm,
        policy: { problems, effective: { mode, matrix: { read: { protected: reads } } } },
        ...status,
      },
    },
    ...{ interceptions: [], hookAgents: [CLAUDE], folders: { roots, refusals } },
    ...{ isRemote: false, isTrusted: true, ...rest },
  };
}

// prettier-ignore
const TABLE = [
  [{}, 'guarding', undefined, /^Connected: Claude Code\.$/],
  [{ link: { kind: 'starting' } }, 'starting', undefined, /starting/],
  [{ link: NO_FOLDER, roots: [] }, 'no folder', undefined, /No folder/],
  [{ link: { kind: 'unavailable', cause: 'Too broad.' }, roots: [], refusals: ['Too broad.'] }, 'not guarding', 'warning', /Too broad/],
  [{ link: { kind: 'down', cause: 'It stopped.' } }, 'guard down', 'error', /It stopped.*refused/],
  [{ problems: [PROBLEM], status: { holds: [HOLD] } }, 'policy error', 'error', /policy.yaml:3: unknown key/],
  [{ status: { pending: [{}] } }, '1 waiting', 'warning', /1 action is/],
  [{ status: { holds: [HOLD] } }, 'held', 'error', /HEAD moved/],
  [{ status: { holds: [HOLD], pending: [{}, {}] } }, 'held, 2 waiting', 'error', /HEAD moved/],
  [{ status: { checkpoints: { state: 'taking', paths: 1200, bytes: 0 } } }, 'first checkpoint, 1,200 paths', undefined, /Taking/],
  [{ status: { checkpoints: { state: 'ready', failure: 'Disk full.' } } }, 'guarding, checkpoint failed', 'warning', /Disk full/],
  [{ status: { fork: { state: 'off' } } }, 'guarding, sandbox off', undefined, /untried and unconfined/],
  [{ status: { confinement: STAGED } }, 'guarding', undefined, /Commands run staged/],
  [{ status: { confinement: STAGED, fork: NO_FORK } }, 'guarding', undefined, /bwrap is missing\. Only "firebreak measure"/],
  [{ status: { confinement: STAGED, fork: NO_FORK }, reads: 'BLOCK' }, 'guarding, no fork', 'warning', /blocked, because your policy.*bwrap is missing/],
  [{ status: { confinement: LANDLOCK, fork: NO_FORK } }, 'guarding, fenced', undefined, /^(?!.*blocked).*by Landlock.*namespaces are refused/],
  [{ status: { confinement: NO_SANDBOX } }, 'guarding, no sandbox', 'warning', /^(?!.*blocked).*perl is not installed/],
  [{ status: { confinement: NO_SANDBOX, fork: NO_FORK } }, 'guarding, no sandbox', 'warning', /blocked.*bwrap is missing/],
  [{ status: { confinement: STAGED, fork: { ...NO_FORK, remote: true } } }, 'guarding, no fork', 'warning', /Daytona.*blocked/],
  [{ hookAgents: [] }, 'no agent connected', undefined, /Connect Agents/],
  [{ hookAgents: [{ ...CLAUDE, state: 'not-connected' }] }, 'no agent connected', undefined, /Connect Agents/],
  [{ hookAgents: [{ ...CLAUDE, state: 'not-firing' }] }, 'no agent connected', 'warning', /not guarded: Claude/],
  [{ hookAgents: [CLAUDE, { name: 'Codex', state: 'not-firing' }] }, 'guarding, 1 not guarded', 'warning', /not guarded: Codex/],
  [{ hookAgents: [], interceptions: [{ name: 'Cline', state: 'intercepted' }] }, 'guarding', undefined, /Intercepted: Cline/],
  [{ hookAgents: [], interceptions: [{ name: 'Cline', state: 'not-installed' }] }, 'no agent connected', undefined, /Connect/],
  [{ interceptions: [{ name: 'Cline', state: 'not-intercepted' }] }, 'guarding, 1 not intercepted', 'warning', /intercept: Cline/],
  [{ hookAgents: [], status: { run: {} } }, 'guarding', undefined, /guarded run/],
  [{ refusals: ['It is virtual.'] }, 'guarding, 1 folder left out', 'warning', /virtual/],
  [{ mode: 'observe' }, 'observe only', 'warning', /nothing but tampering/],
  [{ mode: 'observe', hookAgents: [] }, 'observe only, no agent connected', 'warning', /Observe-only/],
  [{ mode: 'observe', status: { fork: { state: 'off' } } }, 'observe only, sandbox off', 'warning', /Observe-only/],
  [{ mode: 'observe', status: { pending: [{}] } }, 'observe only, 1 waiting', 'warning', /Observe-only/],
  [{ mode: 'observe', status: { holds: [HOLD] } }, 'observe only, held', 'error', /Observe-only.*HEAD moved/],
  [{ mode: 'observe', problems: [PROBLEM] }, 'policy error', 'error', /Writes are closed/],
  [{ isRemote: true }, 'guarding', undefined, /on your own is not guarded/],
  [{ isTrusted: false }, 'guarding', undefined, /Restricted Mode/],
];

describe("the status bar's headline", () => {
  for (const [given, text, alarm, detail] of TABLE)
    it(`says "${text}" for ${JSON.stringify(given)}`, () => {
      const said = headlineFor(situation(given));
      assert.deepEqual([said.text, said.alarm], [text, alarm]);
      assert.match(said.detail, detail);
    });
});
