const { startsLastingProcess } = require('../../../src/core/sandbox/lasting.ts');
const { assertSorts } = require('../../support/examples');

const lines = (text) => text.trim().split(/\s*¦\s*|\n\s*/);
const assertLasting = (yes, no, scripts) =>
  assertSorts((line) => startsLastingProcess(line, scripts), lines(yes), lines(no));

describe('lines that start a lasting process', () => {
  it('include a background job, but no other use of &', () =>
    assertLasting(
      'node a.js & ¦ node a.js > log 2>&1 & sleep 1 ¦ (make &) ¦ nohup node a.js ¦ setsid ./run',
      `make && ./run ¦ make 2>&1 ¦ make &> log ¦ make |& tee log ¦ cat <&3
       echo 'a & b' ¦ echo "a \\" & b" ¦ echo a \\& b`,
    ));

  it("include a runner's serving tasks", () =>
    assertLasting(
      `npm run dev ¦ npm start ¦ pnpm dev:web ¦ yarn docs:serve ¦ npm run-script watch ¦ make up ¦ npx next dev
       npm --silent run preview ¦ python3 manage.py runserver ¦ php artisan serve ¦ bundle exec rails server
       ./node_modules/.bin/astro dev ¦ cargo watch ¦ npm 2>err start`,
      `npm test ¦ npm run build ¦ npm ci ¦ npm ¦ make ¦ make setup ¦ npm run devtools ¦ npm run restart-check
       npm install serve ¦ git checkout dev ¦ ls server ¦ cargo test server`,
    ));

  it('include servers, and build tools that leave a daemon', () =>
    assertLasting(
      `redis-server --daemonize yes ¦ pg_ctl start ¦ /usr/sbin/nginx ¦ python -m http.server 8000 ¦ vite
       npx vite --host ¦ flask run ¦ php -S localhost:8000 ¦ ./gradlew build ¦ jupyter-lab ¦ uv run uvicorn app:app`,
      'redis-cli ping ¦ vite build ¦ flask routes ¦ php a.php ¦ ls -S ¦ which nginx ¦ node a.js ¦ echo "x; nginx"',
    ));

  it('include options that watch or detach', () =>
    assertLasting(
      'tsc --watch ¦ jest --watchAll ¦ jest --watch=true ¦ ./app --reload ¦ ./app -daemon ¦ ./app --detach',
      'jest --watch=false ¦ jest --watchAll=false ¦ tsc --no-watch ¦ git merge-base --fork-point main',
    ));

  it('are found behind launchers, and anywhere in a line', () =>
    assertLasting(
      `PORT=1 npm start ¦ timeout 30s npm run dev ¦ env -i A=b nodemon ¦ cd web && npm run dev
       make; (vite) ¦ npm run dev | tee log`,
      'PORT=1 npm test ¦ timeout 30s make ¦ A=b ¦ cd dev && npm test',
    ));

  it("are not found in a here-document's text", () =>
    assertSorts(
      startsLastingProcess,
      ['cat <<EOF > a\ntext\nEOF\nnpm start', 'node <<EOF &\ntext\nEOF'],
      ["cat <<'EOF' > a\nnpm start &\nEOF", 'cat <<-END\n\ta & b\n\tEND\nmake', ''],
    ));

  it("are found through the project's package scripts, even circular ones", () =>
    assertLasting(
      'npm run web ¦ pnpm all ¦ yarn tdd',
      'npm test ¦ npm run loop ¦ npm run odd ¦ npm run constructor ¦ make web',
      { web: 'vite', all: 'npm run web', tdd: 'jest --watch', test: 'jest', loop: 'npm run loop', odd: 1 },
    ));
});
