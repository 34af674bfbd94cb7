const assert = require('node:assert/strict');
const { effectText, radiusRows } = require('../../../src/text/effect-text.ts');
const { assertMaps } = require('../../support/examples');

const label = (path) => path.replace('/w/', '');

describe('an effect in words', () => {
  const file = { kind: 'file', operation: 'create', path: '/w/a', class: 'workspace' };

  it('takes one line', () =>
    assertMaps(
      (effect) => effectText(effect, label),
      [
        [file, 'create a (workspace)'],
        [{ ...file, outOfScope: true }, 'create a (workspace, out of scope)'],
        [{ kind: 'network', host: 'a.test' }, 'contact a.test'],
        [{ kind: 'network', host: 'a.test', port: 80 }, 'contact a.test:80'],
        [{ kind: 'hazard', hazard: 'opaque', detail: 'It hides.' }, 'It hides.'],
      ],
    ));
});

describe('a blast radius in words', () => {
  const QUIET = {
    exitCode: 0,
    durationMs: 12,
    created: [],
    modified: [],
    deleted: [],
    counts: { created: 0, modified: 0, deleted: 0, scratch: 0 },
    attempts: [],
    network: [],
    secretsRead: [],
    secretsSent: [],
    gaps: [],
  };

  it('is one row for a command that did nothing', () =>
    assert.deepEqual(radiusRows(QUIET, label), ['in the fork it exited 0 after 12 ms']));

  it('puts the gravest first, and names five files of each kind', () => {
    const paths = (names) => [...names].map((name) => `/w/${name}`);
    const measurement = {
      durationMs: 60_000,
      created: paths('abcdef'),
      modified: paths('ghijk'),
      deleted: paths('l'),
      counts: { created: 6, modified: 5, deleted: 1, scratch: 0 },
      attempts: [{ operation: 'modify', path: '/etc/hosts' }],
      network: [
        { protocol: 'dns', host: 'a.test' },
        { protocol: 'tls', host: 'a.test', port: 443 },
      ],
      secretsRead: ['/w/.env'],
      secretsSent: ['$TOKEN'],
      gaps: ['it timed out'],
    };
    assert.deepEqual(radiusRows(measurement, label), [
      'in the fork it was ended after 60000 ms',
      'measured in part: it timed out',
      'sent the secret $TOKEN',
      'read the secret .env',
      'tried dns to a.test',
      'tried tls to a.test:443',
      'tried to modify /etc/hosts',
      'created 6: a, b, c, d, e, …',
      'modified 5: g, h, i, j, k',
      'deleted 1: l',
    ]);
  });
});
