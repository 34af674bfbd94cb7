import type { Program, ProgramTable } from '../../call';
import {
  both,
  changes,
  client,
  destroys,
  final,
  harmless,
  looks,
  measured,
  reveals,
  reviewed,
  signsIn,
} from './actions';
import { DESTROYING_VERBS, READING_VERBS, byVerb, type Action } from './verbs';

/** A plan can run programs that the configuration names. */
const plans: Action = (call, line) => {
  for (const name of call.namesIn('.')) if (/\.(tf|tofu|hcl)(\.json)?$/.test(name)) call.runsScript(name);
  looks(call, line);
};

const initialises: Action = (call, line) => {
  call.makeFolder('.terraform');
  call.write('.terraform.lock.hcl');
  plans(call, line);
};

const terraform = client('the managed infrastructure', {
  singleDash: true,
  options:
    'chdir= out= generate-config-out= var= var-file= target= state= backend-config= auto-approve no-color',
  folder: 'chdir',
  writes: 'out generate-config-out',
  unsafe: 'from-module plugin-dir',
  rules: {
    'state pull, output --json|--raw, output *, show --json': reveals,
    'login|logout': signsIn,
    'fmt|validate|graph|console|hclfmt, providers lock|mirror|schema': measured,
    'init --migrate-state|--force-copy': changes,
    'init|get': initialises,
    'plan, run-all|run plan': plans,
    'show|output|providers, state list|show, workspace list|show': looks,
    'apply|destroy|apply-all|destroy-all|force-unlock|taint, run-all|run apply|destroy, state rm|push|mv|replace-provider, workspace delete':
      destroys,
  },
});

/** These tools work out a plan by running the project's own program. */
const previews = both(looks, measured);

const pulumi = client('the managed infrastructure', {
  options: 's|stack= C|cwd= y|yes preview-only',
  rules: {
    '--show-secrets, config get, env open|get': reveals,
    'login|logout': signsIn,
    'preview|pre, destroy|up +preview-only': previews,
    'about|whoami|logs, stack|config $, stack ls|output|history, plugin ls': looks,
    'up|update|destroy|down|dn|cancel, stack rm|import, state delete': destroys,
  },
});

const stackTool = client('the managed infrastructure', {
  options: 'profile= a|app= c|context= s|stage= r|region=',
  rules: {
    'synth|synthesize|init|build|package|validate|print|doctor|ls|list|get|fmt|local': measured,
    'diff|info|logs': previews,
    'destroy|deploy|remove|delete|sync|rollback': destroys,
  },
});

const ansible: Program = byVerb({
  service: 'the hosts in the inventory',
  options:
    'i|inventory= l|limit= m|module-name= a|args= e|extra-vars= t|tags= u|user= syntax-check list-hosts list-tasks list-tags',
  rules: { '+syntax-check, +list-hosts, +list-tasks, +list-tags': measured },
  otherwise: changes,
});

const vault = client('the secret store', {
  singleDash: true,
  options: 'address= namespace= format= field= mount=',
  endpoints: 'address',
  rules: {
    'read|unwrap, kv get, token create|lookup, print token': reveals,
    login: signsIn,
    'status|list, kv|secrets|auth|policy|audit list, policy read, kv metadata get': looks,
    [`** ${DESTROYING_VERBS}|disable|seal`]: destroys,
  },
});

const passwordManager = byVerb({
  rules: {
    'help|version|whoami|status': harmless,
    [`** ${DESTROYING_VERBS}`]: final('would delete stored secrets'),
  },
  otherwise: reviewed("would use the user's stored secrets"),
});

const backups = byVerb({
  options: 'r|repo= p|password-file= password-command= n|dry-run',
  rules: {
    'version|help': harmless,
    'forget|prune|delete +dry-run, forget|prune|delete +n, snapshots|list|ls|info|stats|diff|find|repo-list|repo-info, check $, snapshot list':
      measured,
    'forget|prune|delete|compact|recreate|repo-delete|rdelete, key remove, snapshot delete|expire, rewrite --forget':
      final('would delete backups'),
  },
  otherwise: reviewed('would use or change backups, which no checkpoint covers'),
});

const kafka = client('the Kafka cluster', {
  options: 'bootstrap-server= zookeeper= topic= group= list describe',
  endpoints: 'bootstrap-server zookeeper',
  rules: {
    '--delete|--delete-offsets|--remove|--offset-json-file, --reset-offsets --execute': destroys,
    '--alter|--create|--add|--execute': changes,
    '+list, +describe': looks,
  },
});

const service = (name: string, options = '') =>
  client(name, {
    options,
    endpoints: 'server',
    rules: {
      [`** ${DESTROYING_VERBS}|delete_*|purge_*|force_reset`]: destroys,
      [`** ${READING_VERBS}|list_*`]: looks,
    },
  });

export const INFRASTRUCTURE: ProgramTable = {
  'terraform tofu terragrunt': terraform,
  pulumi,
  'cdk cdktf sam serverless sls sst packer': stackTool,
  'ansible ansible-playbook': ansible,
  'vault bao': vault,
  'op bw doppler infisical gopass': passwordManager,
  'restic borg kopia': backups,
  'kafka-*': kafka,
  'rabbitmqctl rabbitmqadmin nats rpk': service('the message broker', 's|H|server|host|brokers='),
  'argocd flux velero eksctl nomad': service('the cluster', 'n|namespace= server|address='),
  's3cmd azcopy': service('remote storage', 'server|host='),
};
