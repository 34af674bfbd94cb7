import type { ProgramTable } from '../../call';
import {
  both,
  changes,
  client,
  destroys,
  harmless,
  looks,
  measured,
  reveals,
  signsIn,
  transfers,
} from './actions';
import { hasScheme } from './addresses';
import { impactOfSql } from './sql';
import { DESTROYING_VERBS, READING_VERBS, type Action } from './verbs';

const copies = transfers();

/** Some of AWS's `get` operations save the answer under their last operand. */
const savesAnswer: Action = (call, line) => {
  looks(call, line);
  const [path, ...others] = line.operands;
  if (path !== undefined && others.length === 0) call.write(path);
  else measured(call, line);
};

const aws = client('AWS', {
  options: `profile= region= output= query= endpoint-url= ca-bundle= color= cli-read-timeout= cli-connect-timeout=
    no-cli-pager no-paginate no-verify-ssl no-sign-request exclude= include= acl= storage-class= content-type=
    cache-control= sse= bucket= key= range= version-id= no-progress only-show-errors`,
  endpoints: 'endpoint-url',
  rules: {
    'help, * help $, * * help $, configure list|list-profiles, configure get region|output': harmless,
    [`configure get|export-credentials, sts assume-*|get-*-token, iam create-access-key, kms decrypt, s3 presign,
      * get-*secret-value|get-*password*|get-*token*|get-*credentials*|get-login|generate-*token|get-*access-details,
      * get-* --with-decryption|--include-value|--include-values`]: reveals,
    'configure|login|logout, sso login|logout, eks update-kubeconfig': signsIn,
    's3 ls, s3 cp|mv|rm|sync +dryrun, ec2 * +dry-run, logs tail|filter-log-events, dynamodb scan|query, * wait':
      looks,
    [`s3 mv, s3 sync --delete, * ${DESTROYING_VERBS}|batch-delete-*|deregister-*|schedule-key-deletion|close-account|release-*`]:
      destroys,
    's3 cp|sync': copies,
    '* get-object|get-object-torrent|get-job-output|get-export|get-sdk|get-media|get-clip|get-thing-shadow|get-*-asset|get-snapshot-block|get-configuration|get-latest-configuration':
      savesAnswer,
    '* describe-*|list-*|get-*|batch-get-*|head-*|lookup-*|search-*|validate-*|simulate-*': looks,
  },
});

const gcloud = client('Google Cloud', {
  options:
    'project= account= configuration= format= filter= zone= region= verbosity= limit= q|quiet r|R|recursive flags-file=',
  unsafe: 'flags-file',
  rules: {
    'info|topic|help, config list|get|get-value, config configurations list, auth|components list': harmless,
    '* ** print-*-token|config-helper|decrypt|get-key-string, auth describe, ** secrets versions access':
      reveals,
    'auth|config|init|components, * ** get-credentials': signsIn,
    [`* ** ${DESTROYING_VERBS}, storage mv, storage rsync --delete-unmatched-destination-objects`]: destroys,
    'storage cp|rsync': copies,
    [`* ** ${READING_VERBS}|get-iam-policy, logging read, storage cat|du, * ** logs read|tail`]: looks,
  },
});

const gsutil = client('Google Cloud Storage', {
  options: 'm q r|R h= o= u= x= d n',
  unsafe: 'o L',
  rules: {
    'ls|cat|du|stat|hash, * get|list, rsync +n': looks,
    'rm|rb|mv, rsync -d': destroys,
    'cp|rsync': copies,
  },
});

const queries: Action = (call, line) => {
  const impact = impactOfSql(line.operands.join(' ') || call.input.text, 'mysql');
  (impact === 'destroys' ? destroys : impact === 'reads' ? looks : changes)(call, line);
};

const bq = client('BigQuery', {
  options:
    'project_id= dataset_id= location= format= n|max_rows= use_legacy_sql=? nouse_legacy_sql dry_run api=',
  endpoints: 'api',
  rules: {
    'ls|show|head, query +dry_run': looks,
    'rm|truncate, load|query --replace': destroys,
    'query --destination_table|--schedule': changes,
    query: queries,
  },
});

const az = client('Azure', {
  options: 'subscription= o|output= query= g|resource-group= n|name= l|location= y|yes only-show-errors',
  rules: {
    [`** get-access-token|list-keys|show-connection-string|list-connection-strings|generate-sas|list-publishing-*,
      ** keys|credential|appsettings|connection-string list|show, keyvault secret show|download`]: reveals,
    'login|logout|configure|config|extension, account set|clear, ** get-credentials': signsIn,
    [`** ${DESTROYING_VERBS}`]: destroys,
    [`** ${READING_VERBS}|exists|what-if`]: looks,
  },
});

const isRcloneRemote = (path: string) => hasScheme(path) || /^[^/]*:/.test(path);

/** A remote spelt out on the command line is not one of the user's own, and a local path is no remote at all. */
const onRemotes =
  (action: Action): Action =>
  (call, line) => {
    if (line.operands.some((path) => /^:|^[^/:]*,/.test(path))) changes(call, line);
    if (!line.operands.some(isRcloneRemote)) measured(call, line);
    action(call, line);
  };

const rclone = client('remote storage', {
  options:
    'n|dry-run v P|progress config= log-file= exclude= include= filter= transfers= max-depth= bwlimit=',
  writes: 'log-file',
  unsafe: 'config password-command',
  rules: {
    'listremotes, config file|paths': harmless,
    'config show|dump, reveal': reveals,
    config: signsIn,
    cat: onRemotes(
      both(looks, (call, { operands }) =>
        operands
          .filter((path) => !isRcloneRemote(path))
          .forEach((path) => call.read(path, { recursive: true })),
      ),
    ),
    'ls|lsd|lsl|lsf|lsjson|size|tree|about, sync|copy|move|delete|purge +dry-run, sync|copy|move|delete|purge +n':
      onRemotes(looks),
    check: both(looks, measured),
    'sync|bisync|move|moveto': both(destroys, transfers(isRcloneRemote)),
    'delete|deletefile|purge|rmdir|rmdirs|cleanup|dedupe': destroys,
    'copy|copyto': onRemotes(transfers(isRcloneRemote)),
  },
});

export const CLOUD: ProgramTable = { aws, gcloud, gsutil, bq, az, rclone };
