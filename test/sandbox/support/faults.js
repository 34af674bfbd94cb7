// Loaded into a guard, to bring about at an exact point what could otherwise only be waited or raced for.
const fs = require('node:fs');

const { DIE_BEFORE_WRITING, CLOCK_FILE } = process.env;

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  if (String(to) === DIE_BEFORE_WRITING) process.kill(process.pid, 'SIGKILL');
  renameSync(from, to);
};

const { now } = Date;
if (CLOCK_FILE) Date.now = () => now() + Number(fs.readFileSync(CLOCK_FILE, 'utf8'));
