/** The files, beside a project's manifest, in which it says which local services it uses. */
export const SERVICE_SETTINGS =
  /^(\.env.*|.*\.env|(docker-)?compose.*\.ya?ml|package\.json|Makefile|justfile|Procfile.*|pyproject\.toml|(pytest|tox|alembic)\.ini|setup\.cfg|phpunit\.xml.*|appsettings.*\.json|(application|database|cable|config|settings|default|dev|development|test|local).*\.(ya?ml|json|toml|ini|properties|exs)|settings\.py|knexfile\.[jt]s|.*\.config\.[cm]?[jt]s)$/;
export const SERVICE_FOLDERS = ['.', 'config', 'src/main/resources', 'src/test/resources'];

const USUAL_PORTS: [service: string, port: number][] = [
  ['postgres(?:ql)?|pgsql', 5432],
  ['mysql2?|mariadb', 3306],
  ['rediss?|valkey', 6379],
  ['mongodb|mongo', 27017],
  ['amqps?|rabbitmq', 5672],
  ['memcached', 11211],
];

const FIRST_EPHEMERAL_PORT = 32768;

/** A port that a server chose, and did not get from the kernel. */
export const isChosenPort = (port: number): boolean => port > 0 && port < FIRST_EPHEMERAL_PORT;

/** One that is no database's. */
export const isApplicationPort = (port: number): boolean =>
  isChosenPort(port) && USUAL_PORTS.every(([, usual]) => usual !== port);

const NAMED_PORT =
  /(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):(\d{2,5})\b|port["']?\s*[=:]\s*["']?(?:\$\{\w+:-?)?(\d{2,5})\b|^\s*-\s*["']?(\d{2,5}):\d+/gim;

/** The ports on this machine that a settings file names, by number or by its kind of service. */
export function portsNamedIn(text: string): number[] {
  const settings = text.replace(/^\s*#.*$/gm, '');
  const byNumber = [...settings.matchAll(NAMED_PORT)].map(([, ...port]) => Number(port.find(Boolean)));
  const byService = USUAL_PORTS.filter(([service]) =>
    new RegExp(
      `\\b(?:${service})(?:\\+\\w+)?://(?:[^\\s/@]*@)?(?:localhost|127\\.0\\.0\\.1)?(?:[/?"'\\s]|$)` +
        `|(?:adapter|connection|client|dialect|driver|engine)["']?\\s*[=:]\\s*["']?[\\w.]*?(?:${service})\\b` +
        `|\\b(?:${service})_host\\s*[=:]`,
      'im',
    ).test(settings),
  ).map(([, port]) => port);
  return [...byNumber, ...byService, ...(/^PG(HOST|DATABASE)=/m.test(settings) ? [5432] : [])];
}

/** The port that a database's socket stands for. */
export function portOfSocket(path: string): number | undefined {
  const port = /\/\.s\.PGSQL\.(\d+)$/.exec(path)?.[1];
  return port ? Number(port) : /\/mysqld?\.sock$/.test(path) ? 3306 : undefined;
}

/** Requests that read from a registry or a Git host, and change nothing there. */
export const isDownload = (method: string, path: string): boolean =>
  ['GET', 'HEAD', 'OPTIONS'].includes(method) ||
  (method === 'POST' && /\/(git-upload-pack|-\/npm\/v1\/security\/[\w/]+)$/.test(path));
