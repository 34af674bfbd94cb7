// What comes from conda-forge: the developer's programs, and the Python packages that the wheel index serves.
const fs = require('node:fs');
const { join } = require('node:path');
const { findProgram, run } = require('../../../scripts/lib/programs');
const { SetupError } = require('../../../scripts/lib/project');
const { MOUNTS } = require('../layout');
const { cached } = require('./cached');

const PYTHON = 'python=3.12';
const PROGRAMS = ['cmake=4.4', 'go-nocgo=1.26', 'nodejs=24', 'postgresql=17', 'redis-server=8.8', PYTHON];
const WHEELS = ['flake8=7.3', 'flask=3.1', 'pytest=9.1', 'python-dotenv=1.2', 'flit-core=3', PYTHON];

function create(prefix, specs, flags = []) {
  if (!findProgram('micromamba'))
    throw new SetupError(
      "The projects' tools come from conda-forge. Put micromamba on PATH, then try again.",
    );
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...flags, ...specs]);
}

const ensurePrograms = () =>
  cached('programs', PROGRAMS, (folder) => create(folder, PROGRAMS, ['--relocate-prefix', MOUNTS.programs]));

const ensureWheels = () =>
  cached('wheels', WHEELS, (folder) => {
    const prefix = join(folder, 'environment');
    create(prefix, WHEELS);
    run(join(prefix, 'bin', 'python'), ['-I', join(__dirname, 'pack-wheels.py'), folder]);
    fs.rmSync(prefix, { recursive: true });
  });

module.exports = { ensurePrograms, ensureWheels };
