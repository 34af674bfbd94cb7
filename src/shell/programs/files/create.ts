import type { Call, ProgramTable } from '../../call';
import { makeFolders } from './copy';
import { needsReview, program } from './define';

const MAKING = 'm|mode= Z context=?';

const mkdir = program(`${MAKING} p|parents v|verbose`, (call, options) => {
  for (const path of options.operands) {
    if (options.has('p')) makeFolders(call, path);
    else if (!call.kindOf(path, { follow: false })) call.makeFolder(path);
  }
  const made = (path: string) => call.kindOf(path) === 'dir' && call.placeOf(path) !== 'elsewhere';
  if (options.has('p') && options.operands.every(made)) call.succeeds();
});

const touch = program(
  'a c|no-create d|date= f h|no-dereference m r|reference= t= time= A=',
  (call, options) => {
    const follow = !options.has('h');
    for (const path of options.operands) {
      if (call.kindOf(path, { follow })) call.alter(path, { follow });
      else if (!options.has('c', 'h')) call.write(path, { text: '', append: true });
    }
  },
);

const truncate = program('c|no-create o|io-blocks r|reference= s|size=', (call, options) => {
  const grows = /^[+>%]/.test(options.value('s') ?? '');
  for (const path of options.operands) {
    if (!options.has('c') || call.kindOf(path)) call.write(path, { append: grows, discards: !grows });
  }
});

const fallocate = program(
  `c|collapse-range d|dig-holes i|insert-range l|length= n|keep-size o|offset= p|punch-hole z|zero-range x|posix
   v|verbose`,
  (call, options) => {
    for (const path of options.operands) call.write(path, { discards: options.has('c', 'p', 'z') });
  },
);

const DD_OPERAND = /^(if|of|bs|cbs|conv|count|ibs|iflag|obs|oflag|[io]?seek|skip|status)=/;

function dd(call: Call): void {
  const { operands, onlyExplains } = call.options({ options: '' });
  if (onlyExplains && operands.length === 0) return;
  if (!operands.every((operand) => DD_OPERAND.test(operand)))
    call.opaque('dd has an operand that is not known');
  const values = (key: string) =>
    operands
      .filter((operand) => operand.startsWith(`${key}=`))
      .map((operand) => operand.slice(key.length + 1));
  for (const path of values('if')) call.read(path);
  const discards = values('if').some((path) => /^\/dev\/(zero|null|u?random)$/.test(path));
  for (const path of values('of')) call.write(path, { discards });
}

const mknod = program(MAKING, (call, { operands: [path, type] }) => {
  if (path) call.write(path);
  if (type !== 'p')
    needsReview(call, 'mknod would make a device file, which gives raw access to a device under a new name.');
});

export const CREATORS: ProgramTable = {
  'mkdir gmkdir': mkdir,
  'touch gtouch': touch,
  truncate,
  fallocate,
  'dd gdd': dd,
  mkfifo: program(MAKING, (call, options) => options.operands.forEach((path) => call.write(path))),
  mknod,
};
