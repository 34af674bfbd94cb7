import type { Call, ProgramTable } from '../../call';
import { parseAwk } from './awk-program';
import { applyOptions, contentOf, readFiles } from './reader';

function awk(call: Call): void {
  const options = applyOptions(call, {
    options: `F|field-separator= v|assign= f|file= e|source= i|include= l|load= E|exec= W= b|characters-as-bytes
      c|traditional P|posix r|re-interval M|bignum n|non-decimal-data N|use-lc-numeric S|sandbox k|csv O|optimize V`,
    stopsAtOperand: true,
    reads: 'f E',
    opaque: 'l E W',
  });
  const operands = [...options.operands];
  const sources = options.has('f', 'e', 'E')
    ? [...options.values('e'), ...options.values('f').map((file) => contentOf(call, file))]
    : operands.splice(0, 1);
  const files = operands.filter((operand) => !/^[A-Za-z_]\w*=/.test(operand));
  readFiles(call, files);
  if (files.some((file) => file.startsWith('/inet'))) call.opaque('gawk opens /inet names as connections');
  for (const library of options.values('i')) {
    if (/^inplace(\.awk)?$/.test(library)) for (const file of files) call.write(file);
    call.opaque('awk includes a library');
  }
  if (sources.includes(undefined)) call.opaque("awk's program file is not known");
  const program = parseAwk(sources.join('\n'));
  readFiles(call, program.reads);
  for (const { path, append } of program.writes) call.write(path, { append });
  for (const command of program.commands) call.shell(command, { input: { from: 'local' } });
  if (!program.plain) call.opaque('the awk program can run commands or open other files');
}

export const AWK: ProgramTable = { 'awk gawk mawk nawk': awk };
