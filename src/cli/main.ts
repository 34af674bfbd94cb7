#!/usr/bin/env node
import { runHook } from './hook';

const [command, ...args] = process.argv.slice(2);

// A hook runs for every tool call, so the other commands are a bundle of their own that it never loads.
if (command === 'hook' && !args.includes('--help')) runHook(args);
// eslint-disable-next-line @typescript-eslint/no-require-imports
else (require(`${__dirname}/commands.js`) as typeof import('./program')).main();
