// Throwaway projects, and comparing their files with none of the product's code.
const assert = require('node:assert/strict');
const { availableParallelism } = require('node:os');
const { treeOf } = require('../../test/runguard/support/tree');
const { Project } = require('../../test/support/project');

const SEED = 7;

async function withProject(options, work, Kind = Project) {
  const project = new Kind({ name: 'project', ...options });
  try {
    return await work(project);
  } finally {
    await project.dispose();
  }
}

/** Works through the items, a few at a time. Every lane ends, and so tidies up, before a failure is thrown. */
async function inLanes(items, work) {
  const waiting = [...items];
  const lane = async () => {
    while (waiting.length > 0) await work(waiting.shift());
  };
  const lanes = await Promise.allSettled(Array.from({ length: Math.min(availableParallelism(), 4) }, lane));
  const failed = lanes.find(({ status }) => status === 'rejected');
  if (failed) throw failed.reason;
}

/** The names, without their leading slash, at which two trees differ. */
const differences = (a, b) =>
  Object.keys({ ...a, ...b })
    .filter((name) => a[name] !== b[name])
    .map((name) => Buffer.from(name.slice(1), 'latin1').toString())
    .sort();

/**
 * Runs a script as an agent's trusted command, so that only RunGuard stands in its way. Gives the receipt,
 * and what `look` saw after the worker had ended and before RunGuard had checked it.
 */
async function admittedWorker(project, script, { look, scope }) {
  const file = `${project.base}/worker.sh`;
  project.write(file, `set -e\n${script}\n`);
  const { id, admitted, message } = await project.call('propose', {
    proposal: project.command(`bash ${file}`, { scope }),
  });
  assert.ok(admitted, `The worker was not admitted: ${message}`);
  let left;
  try {
    project.sh(`bash '${file}'`);
    left = look();
  } finally {
    await project.call('finish', { id, exitCode: 0 });
  }
  return { left, receipt: await project.call('receipt', { id }) };
}

/** The policy line under which `admittedWorker` is admitted. */
const trustingWorker = (project) => `commands: { trust: ["bash ${project.base}/worker.sh"] }\n`;

module.exports = { SEED, admittedWorker, differences, inLanes, treeOf, trustingWorker, withProject };
