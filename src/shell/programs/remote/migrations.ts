import type { Program, ProgramTable } from '../../call';
import { final, measured } from './actions';
import { byVerb, type Action } from './verbs';

const wipes = final("would drop or overwrite a database's data");

/** These tools run the project's own code, so all but the subcommands that wipe data are measured. */
const migrator = (wiping: string, options = ''): Program =>
  byVerb({ options, rules: { [wiping]: wipes }, otherwise: measured });

/** For tools that take several tasks in one call. */
const tasks =
  (wiping: RegExp): Action =>
  (call, line) => {
    measured(call, line);
    const task = line.operands.find((word) => wiping.test(word));
    if (task) wipes(call, { ...line, title: `${call.name} ${task}` });
  };

const taskRunner = (wiping: RegExp): Program => byVerb({ rules: {}, otherwise: tasks(wiping) });

export const MIGRATIONS: ProgramTable = {
  prisma: migrator('migrate reset, db push --force-reset|--accept-data-loss', 'schema= config='),
  'rails rake': taskRunner(
    /^db:(drop|reset|purge|truncate_all|schema:load|structure:load|migrate:reset|seed:replant)(:|$)/,
  ),
  'django-admin django-admin.py manage.py': migrator(
    'flush|reset_db|reset_schema, migrate * zero',
    'settings= database= pythonpath=',
  ),
  artisan: migrator('migrate:fresh|migrate:reset|migrate:refresh|db:wipe', 'env= database='),
  flyway: taskRunner(/^(clean|undo)$/),
  liquibase: taskRunner(/^(drop-?all|rollback(-?count|-?to-?date)?)$/i),
  alembic: migrator('downgrade', 'c|config= n|name= x='),
  'sequelize sequelize-cli': migrator('db:drop|db:migrate:undo:all|db:seed:undo:all', 'env= config= url='),
  typeorm: migrator('schema:drop', 'd|dataSource='),
  knex: migrator('migrate:rollback --all', 'env= knexfile='),
  'drizzle-kit': migrator('push --force', 'config='),
  'diesel sqlx': migrator('database|db drop|reset', 'database-url='),
  dbmate: migrator('drop', 'u|url= e|env='),
};
