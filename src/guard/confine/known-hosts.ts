import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { sha256 } from '../../core/digest';
import { portsNamedIn, SERVICE_FOLDERS, SERVICE_SETTINGS } from '../../core/sandbox/services';
import { capture } from '../../platform/capture';
import { contentOf, namesIn, statOf } from '../../platform/files';
import { askGit, gitFolders, repositoryOf } from '../../platform/git';
import { resolvePath } from '../../platform/resolve-path';
import { REGISTRIES } from '../../shell/programs/packages';
import { urlsSetIn } from '../../shell/programs/packages/registries';
import type { EffectResolver } from '../assess/effect-resolver';

const MAX_SETTINGS_BYTES = 256 * 1024;
const SERVICE_VARIABLE = /^PG|DATABASE|(^|_)(DB|REDIS|MONGO\w*|MYSQL|POSTGRES|AMQP|BROKER)(_|$)/;
const USUAL_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'ssh:': 22, 'git:': 9418 };

export interface Endpoint {
  host: string;
  port: number;
}

const textOf = (path: string) =>
  statOf(path)?.isFile() && (statOf(path)?.size ?? 0) <= MAX_SETTINGS_BYTES
    ? contentOf(path)?.toString()
    : undefined;

function endpointOf(address: string): Endpoint[] {
  const url = URL.parse(address.replace(/^\w+\+/, '').replace(/^([^/:]+):(?!\/\/)/, 'ssh://$1/'));
  const port = Number(url?.port || USUAL_PORTS[url?.protocol ?? '']);
  return url?.hostname && port ? [{ host: url.hostname.toLowerCase(), port }] : [];
}

/** The registries that the user's own settings name. */
export const registriesOf = (env: Record<string, string>, home: string): Endpoint[] =>
  REGISTRIES.flatMap(({ variables = '', settings = '' }) => [
    ...variables.split(' ').map((name) => env[name]),
    ...settings.split(' ').map((path) => textOf(resolvePath(resolve(home, path)))),
  ])
    .flatMap((text) => urlsSetIn(text, /./))
    .flatMap(endpointOf);

export const proxiesOf = (env: Record<string, string>): Endpoint[] =>
  Object.entries(env).flatMap(([name, value]) =>
    /^(npm_config_)?((https?|all)_)?proxy$/i.test(name)
      ? endpointOf(value.includes('://') ? value : `http://${value}`)
      : [],
  );

export async function remotesOf(folders: readonly string[]): Promise<Endpoint[]> {
  const repositories = new Set(folders.flatMap((folder) => repositoryOf(folder) ?? []));
  const listings = await Promise.all(
    [...repositories].map((repository) => askGit(repository, ['remote', '-v'])),
  );
  return [...listings.join('\n').matchAll(/\t(\S+) \(/g)].flatMap(([, url = '']) => endpointOf(url));
}

/** The remotes that are folders on this machine. */
export function localRemotesOf(folder: string): string[] {
  const repository = repositoryOf(folder);
  const config = repository && textOf(join(gitFolders(repository).common, 'config'));
  return [...(config ?? '').matchAll(/^\s*(?:push)?url\s*=\s*"?((?:file:\/\/|\.{0,2}\/)[^"\n]*)/gm)]
    .map(([, url = '']) =>
      resolvePath(url.startsWith('file:') ? fileURLToPath(url) : resolve(repository ?? '', url)),
    )
    .filter((path) => statOf(join(path, 'objects'))?.isDirectory());
}

/** The local ports that the project's settings name. What an agent has added to them grants nothing. */
export function servicePortsOf(
  folders: readonly string[],
  dotenvs: readonly string[],
  env: Record<string, string>,
  resolver: EffectResolver,
): Set<number> {
  const files = folders
    .flatMap((folder) => SERVICE_FOLDERS.map((inner) => join(folder, inner)))
    .flatMap((folder) =>
      (namesIn(folder) ?? []).filter((name) => SERVICE_SETTINGS.test(name)).map((name) => join(folder, name)),
    );
  const personsText = (path: string) => {
    const text = textOf(path);
    const work = text === undefined ? undefined : resolver.agentsWorkAt(path, capture(path, sha256));
    return work ? work.origin && resolver.contentAt(work.origin)?.toString() : text;
  };
  const variables = Object.entries(env).flatMap(([name, value]) =>
    SERVICE_VARIABLE.test(name) ? [`${name}=${value}`] : [],
  );
  // An agent's change to a `.env` file has been through review.
  return new Set(
    [...files.map(personsText), ...dotenvs.map(textOf), ...variables].flatMap((text) =>
      portsNamedIn(text ?? ''),
    ),
  );
}
