import { setFlagsFromString } from 'node:v8';
import { loadCached } from '../platform/load-cached';
import './assess/wasm-flags';

// Set here, a flag that a later V8 lacks is ignored instead of stopping the guard.
// V8's default costs memory, and much less than this slows a first snapshot.
setFlagsFromString('--heap-growing-percent=100');
// Deeper inlining takes longer to compile than it saves, while a first snapshot needs every core.
setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');

// Compiling the guard would be a third of its start. A code cache holds only under the same flags, so they come first.
loadCached<typeof import('./server/run')>(`${__dirname}/guard-code.js`).run(process.argv.slice(2));
