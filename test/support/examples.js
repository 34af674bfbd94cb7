const assert = require('node:assert/strict');

/** Examples written as running text, parted by white space. A `␣` is a space inside one. */
const examples = (text) =>
  text
    .trim()
    .split(/\s+/)
    .map((example) => example.replaceAll('␣', ' '));

/** Asserts that `holds` is true of all of `yes` and none of `no`, naming the examples that it gets wrong. */
function assertSorts(holds, yes, no) {
  const listOf = (some) => (typeof some === 'string' ? examples(some) : some);
  assert.deepEqual(
    {
      missed: listOf(yes).filter((each) => !holds(each)),
      mistaken: listOf(no).filter((each) => holds(each)),
    },
    { missed: [], mistaken: [] },
  );
}

/** Asserts each `[argument, ..., result]` of a table. */
function assertMaps(map, table) {
  assert.deepEqual(
    table.map((row) => [...row.slice(0, -1), map(...row.slice(0, -1))]),
    table,
  );
}

module.exports = { assertMaps, assertSorts, examples };
