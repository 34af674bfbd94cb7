// Cryptographic tools are too broad to read in full. Their plain uses of files are reported, and the rest is measured.
import type { Call, Program, ProgramTable } from '../../call';
import { onlyExplains, readFiles } from './reader';

const partlyKnown =
  (report: Program): Program =>
  (call) => {
    if (onlyExplains(call)) return;
    report(call);
    call.opaque(`${call.name} can use files and keys that its arguments do not name`);
  };

function openssl(call: Call): void {
  const digests = /^(dgst|md5|sha\d+)$/.test(call.args[0] ?? '');
  for (const [index, arg] of call.args.entries()) {
    const [, name = '', attached] = /^--?([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    const value = attached ?? call.args[index + 1] ?? '';
    if (/^(in|key|inkey|signkey|CAkey|kfile)$/.test(name)) readFiles(call, [value]);
    else if (/^(out|keyout)$/.test(name) && value && value !== '-') call.write(value);
    else if (/^pass(in|out)?$/.test(name) && value.startsWith('file:')) call.read(value.slice(5));
    else if (name === 'connect') call.contact(value.replace(/:\d+$/, ''), { sends: true });
    else if (digests && call.kindOf(arg) === 'file') call.read(arg);
  }
}

function gpg(call: Call): void {
  const options = call.options({
    options: `o|output= homedir= r|recipient= u|local-user= passphrase= passphrase-file= export
      export-secret-keys export-secret-key export-secret-subkeys delete-secret-keys delete-secret-key
      delete-secret-and-public-keys delete-secret-and-public-key`,
    lenient: true,
  });
  const home = options.value('homedir') ?? call.variable('GNUPGHOME') ?? `${call.home}/.gnupg`;
  const keys = `${home}/private-keys-v1.d`;
  readFiles(call, options.values('passphrase-file'));
  for (const operand of options.operands) if (call.kindOf(operand) === 'file') call.read(operand);
  for (const output of options.values('o')) if (output !== '-') call.write(output);
  if (options.has('export-secret-keys', 'export-secret-key', 'export-secret-subkeys')) {
    call.read(keys);
    call.hazard(
      'needs-review',
      'gpg would export secret keys.',
      'Export the public key with --export instead.',
    );
  }
  const deletions = ['delete-secret-key', 'delete-secret-and-public-key'].flatMap((name) => [
    name,
    `${name}s`,
  ]);
  if (options.has(...deletions) && call.placeOf(keys) !== 'scratch')
    call.hazard('irreversible', 'gpg would delete secret keys.', 'Ask the user to manage their keys.');
}

function sshKeygen(call: Call): void {
  const options = call.options({
    options: 'a= b= C= D= E= F= f= I= J= M= m= N= n= O= P= R= r= s= t= V= w= Y= Z= z= y l e i p c B L Q H A',
    lenient: true,
  });
  const file = options.value('f');
  readFiles(call, options.values('s'));
  if (options.has('y', 'e', 'i', 'p', 'c', 'Y')) readFiles(call, options.values('f'));
  if (options.has('y', 'l', 'e', 'i', 'B', 'L', 'Q', 'F', 'r', 's', 'Y', 'A', 'D')) return;
  const usual = options.has('R', 'H') ? 'known_hosts' : `id_${options.value('t') ?? 'ed25519'}`;
  call.write(file ?? `${call.home}/.ssh/${usual}`);
}

function age(call: Call): void {
  const options = call.options({
    options: 'i|identity= o|output= r|recipient= R|recipients-file=',
    lenient: true,
  });
  readFiles(call, [...options.values('i', 'R'), ...options.operands]);
  for (const output of options.values('o')) if (output !== '-') call.write(output);
}

export const KEY_TOOLS: ProgramTable = {
  openssl: (call) => (call.args[0] === 'version' ? undefined : partlyKnown(openssl)(call)),
  'gpg gpg2': partlyKnown(gpg),
  'ssh-keygen': partlyKnown(sshKeygen),
  age: partlyKnown(age),
};
