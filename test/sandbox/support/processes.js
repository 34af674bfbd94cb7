const fs = require('node:fs');
const { privateMachine } = require('../../../scripts/lib/private-machine');
const { until } = require('../../support/project');

if (!privateMachine) throw new Error('This runs only in a private machine: use "npm run test:sandbox".');

function describeProcess(pid) {
  try {
    const [, name, state, parent] = /\((.*)\) (\S) (\d+)/s.exec(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
    const isConfined = /^Max file locks +\d{13} /m.test(fs.readFileSync(`/proc/${pid}/limits`, 'utf8'));
    return state === 'Z' ? [] : [{ pid: Number(pid), parent: Number(parent), name, isConfined }];
  } catch {
    return [];
  }
}

/** Every living process of the private machine. */
const processes = () =>
  fs
    .readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(describeProcess);

/** The wrappers, and all that their commands started. */
const confined = () => processes().filter(({ isConfined }) => isConfined);

const noneConfined = () => until(() => confined().length === 0, 'every confined process to end');

function kill(pid, signal = 'SIGKILL') {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

module.exports = { confined, kill, noneConfined, processes };
