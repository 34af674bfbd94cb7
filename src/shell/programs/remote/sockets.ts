import type { Call, Program, ProgramTable } from '../../call';
import { UNKNOWN_HOST, addressOf, hasScheme, reach } from './addresses';
import { needsReview } from './hazards';
import { valuesOf } from './verbs';

const handsOver = (call: Call) =>
  needsReview(call, `${call.name} would let the other end of a connection drive a program on this machine`);
const listens = (call: Call) => needsReview(call, `${call.name} would accept connections from the network`);

const NETCAT = {
  lenient: true,
  options: `h|help e|exec= c|sh-exec= lua-exec= l|listen z U|unixsock o|output= hex-dump= x|proxy= X|proxy-type=
    p|source-port= s|source= w|wait= i|idle-timeout= q= I= O= P= T= W= M= m= g= G= V= ssl-cert= ssl-key=`,
};

function netcat(call: Call): void {
  const options = call.options(NETCAT);
  if (options.onlyExplains) return;
  if (options.has('exec', 'sh-exec', 'lua-exec')) handsOver(call);
  for (const path of valuesOf(options, 'output hex-dump')) call.write(path);
  for (const proxy of options.values('proxy')) reach(call, proxy, { sends: true });
  const [host, port] = options.operands;
  if (options.has('listen')) {
    listens(call);
    call.contact(UNKNOWN_HOST, { sends: true });
  } else if (host !== undefined)
    reach(call, host, { port: Number(port) || undefined, sends: !options.has('z') || options.has('U') });
}

function socat(call: Call): void {
  const options = call.options({ options: 'h|help V|version b= t= T= l= L= W= r= R= u U', lenient: true });
  if (options.onlyExplains) return;
  call.opaque('socat can join any two files, programs or sockets');
  options.operands.forEach((operand, at) => {
    for (const address of operand.split('!!')) {
      const [, type = '', target = ''] = /^(?:([\w-]+):)?([^,]*)/.exec(address) ?? [];
      if (/^(exec|system|shell)$/i.test(type)) handsOver(call);
      else if (/listen|recv|-l$/i.test(type)) {
        listens(call);
        call.contact(UNKNOWN_HOST, { sends: true });
      } else if (/^(tcp|udp|sctp|openssl|ssl|dtls|socks|proxy|unix|abstract|vsock)/i.test(type))
        reach(call, target, { sends: true });
      else if (/^(open|file|gopen|creat|create)$/i.test(type) || (!type && target.includes('/'))) {
        if (at === (options.has('U') ? 0 : 1)) call.write(target);
        else call.read(target);
      }
    }
  });
}

/** A client that holds a conversation with the first host named, and may upload the files named. */
const converses =
  (grammar: string): Program =>
  (call) => {
    const options = call.options({ options: grammar, lenient: true });
    if (options.onlyExplains) return;
    const words = [...call.args, call.input.text ?? ''].flatMap((text) => text.split(/[\s;]+/, 200));
    for (const word of words) if (word && call.kindOf(word) === 'file') call.read(word);
    reach(call, options.operands.find(hasScheme) ?? options.operands[0] ?? '', { sends: true });
  };

/** A look-up tells the name's own servers what was asked, so it counts as a contact with that name. */
const probes =
  (grammar: string, listOption?: string): Program =>
  (call) => {
    const options = call.options({ options: grammar, lenient: true });
    if (options.onlyExplains) return;
    for (const path of valuesOf(options, listOption)) {
      call.read(path);
      call.contact(UNKNOWN_HOST);
    }
    for (const word of [...options.operands, ...valuesOf(options, 'name')])
      if (!/^(\+.*|\d{1,5}|-|a|aaaa|any|caa|cname|in|mx|ns|ptr|soa|srv|txt)$/i.test(word))
        call.contact(addressOf(word.replace(/^@/, '')).host);
  };

function mail(call: Call): void {
  const options = call.options({ options: 's|subject= a|A|attach= c= b= r= f= i=? q= S=', lenient: true });
  if (options.onlyExplains) return;
  for (const word of [...valuesOf(options, 'attach q'), ...options.operands])
    if (call.kindOf(word) === 'file') call.read(word);
  call.contact('a mail server', { sends: true });
}

export const SOCKETS: ProgramTable = {
  'nc ncat netcat nc.openbsd nc.traditional': netcat,
  socat,
  telnet: converses('l= b= e= n= S= X='),
  'ftp tftp lftp ncftp ncftpput smbclient websocat wscat': converses('u= e= c= p=? P= U='),
  dig: probes('h|help v|version b= c= f= k= p= t= y= q|x|name=', 'f'),
  'host nslookup drill whois': probes('c= t= N= R= W= p= q= h|name='),
  'ping ping6 traceroute traceroute6 tracepath': probes(
    'h|help V|version c= i= I= l= m= M= p= Q= s= S= t= w= W=',
  ),
  'mail mailx mutt sendmail msmtp s-nail swaks': mail,
  'ngrok cloudflared': (call) => {
    if (!/^(--help|--version|help|version)$/.test(call.args.join(' ')))
      needsReview(call, `${call.name} can open this machine to the internet`);
  },
};
