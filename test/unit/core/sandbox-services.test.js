const services = require('../../../src/core/sandbox/services.ts');
const { assertMaps, assertSorts } = require('../../support/examples');

describe("a project's local services", () => {
  it('are named in its settings files, not in its code or data', () =>
    assertSorts(
      (name) => services.SERVICE_SETTINGS.test(name),
      `.env .env.test db.env compose.yaml docker-compose.dev.yml package.json Makefile pyproject.toml
       application-test.properties database.yml settings.py vite.config.ts appsettings.Development.json`,
      'README.md index.js package-lock.json main.py fixtures.json test.js',
    ));

  it('are found by number', () =>
    assertMaps(services.portsNamedIn, [
      ['API=http://localhost:4000/v1\nB=127.0.0.1:81 C=[::1]:9000', [4000, 81, 9000]],
      ['REDIS_URL=redis://127.0.0.1:6380', [6380]],
      ['DB_PORT=5433', [5433]],
      ['{ "port": "8080" }', [8080]],
      ['port: ${PORT:-3000}', [3000]],
      ['ports:\n  - "15432:5432"\n  - 81:80', [15432, 81]],
    ]));

  it('are found by kind, at the usual port', () =>
    assertMaps(services.portsNamedIn, [
      ['DATABASE_URL=postgres://app:pw@localhost/app', [5432]],
      ['url = "postgresql+psycopg:///app"', [5432]],
      ['REDIS_URL=redis://localhost', [6379]],
      ['A=mongodb://127.0.0.1/a\nB=amqp://localhost\n', [27017, 5672]],
      ['adapter: mysql2', [3306]],
      ["'ENGINE': 'django.db.backends.postgresql'", [5432]],
      ['MEMCACHED_HOST=localhost', [11211]],
      ['PGHOST=localhost', [5432]],
    ]));

  it('are not found in a comment, on another machine, or in a mere mention', () =>
    assertMaps(services.portsNamedIn, [
      ['# PORT=3000\n  # redis://localhost', []],
      ['DATABASE_URL=postgres://db.example.test:5432/app', []],
      ['A=redis://localhost.example.test', []],
      ['"dependencies": { "redis": "4.6.0" }', []],
      ['PORT=1234567', []],
    ]));

  it("include a database's socket, and no other", () =>
    assertMaps(services.portOfSocket, [
      ['/run/postgresql/.s.PGSQL.5433', 5433],
      ['/run/mysqld/mysqld.sock', 3306],
      ['/tmp/mysql.sock', 3306],
      ['/tmp/.s.PGSQL.5432.lock', undefined],
      ['/run/docker.sock', undefined],
    ]));
});

describe('a download', () => {
  it('is a request that changes nothing at a registry or a Git host', () =>
    assertSorts(
      (request) => services.isDownload(...request.split(' ')),
      'GET␣/a HEAD␣/a OPTIONS␣/ POST␣/a.git/git-upload-pack POST␣/-/npm/v1/security/advisories/bulk',
      `PUT␣/a DELETE␣/a POST␣/a POST␣/a.git/git-receive-pack PUT␣/a.git/git-upload-pack
       POST␣/git-upload-pack/a POST␣/-/npm/v1/security/../../a`,
    ));
});
