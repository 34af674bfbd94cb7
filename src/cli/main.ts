#!/usr/bin/env node
import { runProgram } from './program';

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on('error', () => process.exit());

void runProgram(process.argv).then((exitCode) => (process.exitCode = exitCode));
