const assert = require('node:assert/strict');
const { pathsOf, SHELLS } = require('../../../src/core/proposal.ts');

describe('proposals', () => {
  it('name every path of a change', () => {
    assert.deepEqual(pathsOf({ op: 'delete', path: '/a' }), ['/a']);
    assert.deepEqual(pathsOf({ op: 'rename', from: '/a', to: '/b' }), ['/a', '/b']);
  });

  it('name the shells that clients may send', () =>
    assert.deepEqual(SHELLS, ['posix', 'powershell', 'cmd', 'other']));
});
