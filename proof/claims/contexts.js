// A genuine capability is refused for any request but the one that was decided.
const assert = require('node:assert/strict');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { BOUND_FIELDS, CapabilityAuthority } = require('../../src/core/capability.ts');
const { ReadingProject } = require('../../test/support/reading');
const { bindingNamed, redeem } = require('../lib/capabilities');
const { differences, treeOf, withProject } = require('../lib/projects');

/** Written out, so that a field which the product stops binding is a miss. */
const FIELDS = [...new Set(['run', 'agent', 'policyDigest', 'target', 'prior', 'payload', ...BOUND_FIELDS])];

const nonEmptySubsets = (items) =>
  items.reduce((sets, item) => [...sets, ...sets.map((set) => [...set, item])], [[]]).slice(1);

/** What can really change between a decision and its write. `current` is a link to one of two equal folders. */
const CHANGES = {
  run: (project) => project.guard.runs.start(['**']),
  policyDigest: (project) => project.setPolicy('limits: { deletes: 19 }\n'),
  target: (project) => project.sh('ln -sfn b current'),
  prior: (project) => project.sh('echo later | tee -a a/file.txt >> b/file.txt'),
};

/** Submits an allowed edit, with `fields` changed after its decision. Gives the paths that it then wrote. */
const submitWith = (fields) =>
  withProject(
    { files: { 'a/file.txt': 'text\n', 'b/file.txt': 'text\n' } },
    async (project) => {
      project.sh('ln -s a current');
      const { receipts, runs } = project.guard;
      const draftFor = receipts.draftFor.bind(receipts);
      let before;
      // The pipeline drafts the receipt between deciding and dispatching.
      receipts.draftFor = async (...given) => {
        const draft = await draftFor(...given);
        for (const field of fields) await CHANGES[field](project);
        before = treeOf(project.root);
        return draft;
      };
      const { verdict, outcome, message } = await project.agentWrites('current/file.txt', 'text\nmore\n');
      const written = differences(before, treeOf(project.root));
      if (runs.status) await runs.end();
      // The ledger writes on the next turn, and needs its folder until then.
      await nextTurn();
      return { result: [verdict, outcome, written], message };
    },
    ReadingProject,
  );

module.exports = async (report) => {
  const subsets = report.row('Mutated request contexts are rejected', 2 ** FIELDS.length - 1);
  const authority = new CapabilityAuthority();
  const binding = bindingNamed('decided');
  for (const fields of nonEmptySubsets(FIELDS)) {
    await subsets.check(fields.join(', '), () => {
      const capability = authority.issue(binding);
      const changed = Object.fromEntries(fields.map((field) => [field, `another ${field}`]));
      const result = redeem(authority, capability, { ...binding, ...changed });
      assert.ok(fields.includes(result), `It was ${result}.`);
      assert.equal(redeem(authority, capability, binding), 'accepted');
    });
  }

  const changeable = nonEmptySubsets(Object.keys(CHANGES));
  const real = report.row('Real changes after a decision stop its write', changeable.length);
  assert.deepEqual((await submitWith([])).result, ['ALLOW', 'kept', ['a/file.txt']]);
  for (const fields of changeable) {
    await real.check(fields.join(', '), async () => {
      const { result, message } = await submitWith(fields);
      assert.deepEqual(result, ['ALLOW', 'prevented', []]);
      assert.match(message, /changed after the decision/);
    });
  }
};
