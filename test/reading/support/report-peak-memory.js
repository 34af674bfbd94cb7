// Preloaded into the command line: writes its /proc status, which holds its peak memory, as it exits.
const { readFileSync, writeFileSync } = require('node:fs');

process.on('exit', () => writeFileSync(process.env.PEAK_MEMORY_FILE, readFileSync('/proc/self/status')));
