const assert = require('node:assert/strict');
const {
  CHAIN_START,
  sealEntry,
  sealHead,
  unsealEntry,
  unsealHead,
  verifyChain,
} = require('../../../src/core/chain.ts');

const key = Buffer.from('the ledger key');

function ledgerOf(...ids) {
  let head = CHAIN_START;
  const lines = ids.map((id) => {
    const { line, link } = sealEntry(key, head, { id });
    head = link;
    return line;
  });
  return { lines, head };
}

const broken = (entries, message) => ({ intact: false, entries, message });
const breaksAt = (line) =>
  broken(line - 1, `The chain breaks at line ${line}: entries were removed, replaced or reordered.`);

describe('the chain of receipts', () => {
  let a, b, c, head;
  before(
    () =>
      ({
        lines: [a, b, c],
        head,
      } = ledgerOf('a', 'b', 'c')),
  );

  it('seals an entry as a line of JSON with its version, number and predecessor', () => {
    const { line, link } = sealEntry(key, CHAIN_START, { id: 'a\u2028' });
    const entry = { version: 1, seq: 1, prev: '0'.repeat(64), receipt: { id: 'a\u2028' }, mac: link.mac };
    assert.deepEqual([JSON.parse(line), unsealEntry(key, line), link.seq], [entry, entry, 1]);
  });

  it('unseals no line that differs by a byte, or has another key', () => {
    for (const line of ['', '{}', a.replace('"a"', '"x"'), a.replace(':', ': '), ` ${a}`, `${a} `])
      assert.equal(unsealEntry(key, line), undefined, line);
    assert.equal(unsealEntry(Buffer.from('another key'), a), undefined);
  });

  it('seals its head, for which no entry can stand in', () => {
    assert.deepEqual(unsealHead(key, sealHead(key, head)), head);
    assert.equal(unsealHead(key, sealHead(key, head).replace('"seq":3', '"seq":2')), undefined);
    assert.equal(unsealHead(key, c), undefined);
  });

  it('is intact as written', () => {
    for (const [ids, count] of [
      [[], '0 entries'],
      [['a'], '1 entry'],
      [['a', 'b'], '2 entries'],
    ]) {
      const ledger = ledgerOf(...ids);
      assert.deepEqual(verifyChain(key, ledger.lines, ledger.head), {
        intact: true,
        entries: ids.length,
        message: `The chain is intact: ${count}.`,
      });
    }
  });

  it('is intact after a crash between an entry and its head', () =>
    assert.equal(verifyChain(key, [a, b, c], ledgerOf('a', 'b').head).intact, true));

  it('names an altered line', () =>
    assert.deepEqual(
      verifyChain(key, [a, b.replace('"b"', '"x"'), c], head),
      broken(1, 'Line 2 of the ledger was altered.'),
    ));

  it('names the line where entries were removed, reordered or replaced', () => {
    assert.deepEqual(verifyChain(key, [b, c], head), breaksAt(1));
    assert.deepEqual(verifyChain(key, [a, c, b], head), breaksAt(2));
    assert.deepEqual(verifyChain(key, ledgerOf('a', 'b', 'x').lines, head), breaksAt(3));
  });

  it('shows a cut, and a missing head', () => {
    assert.deepEqual(
      verifyChain(key, [a, b], head),
      broken(2, 'The ledger was cut short: it has 2 of 3 entries.'),
    );
    assert.deepEqual(
      verifyChain(key, [a, b, c], undefined),
      broken(3, "The record of the ledger's end is missing or was altered."),
    );
  });
});
