/** A receipt of an allowed edit, made this many minutes after noon. */
const receiptOf = ({ minute = 0, ...fields } = {}) => ({
  id: 'r1',
  at: new Date(Date.UTC(2026, 0, 1, 12, minute)).toISOString(),
  agent: 'codex',
  kind: 'edit',
  summary: 'a.js',
  effects: [],
  learnt: 'stated',
  verdict: 'ALLOW',
  rule: 'matrix',
  reason: 'Allowed.',
  checkpoint: null,
  dispatch: null,
  outcome: 'kept',
  kept: [],
  restored: [],
  ...fields,
});

module.exports = { receiptOf };
