import { isUnknown } from '../../call';

export type Dialect = 'postgres' | 'mysql' | 'sqlite';

/** `unclear` is a query that calls a function which may do anything. */
export type Impact = 'reads' | 'writes' | 'unclear' | 'destroys';

const STANDARD_STRING = String.raw`'[^']*'`;
const ESCAPING_STRING = String.raw`'(?:[^'\\]|\\.)*'`;

/** Comments, strings and quoted names. MySQL runs what a comment holds if it starts with `!`. */
const DATA: Record<Dialect, RegExp> = {
  postgres: new RegExp(
    String.raw`--[^\r\n]*|/\*(?:(?!/\*).)*?\*/|(?<![\w$])e${ESCAPING_STRING}|${STANDARD_STRING}|"[^"]*"|(?<![\w$])(\$(?:[a-z_]\w*)?\$).*?\1`,
    'gis',
  ),
  mysql: new RegExp(
    String.raw`--(?=\s)[^\n]*|#[^\n]*|/\*(?!M?!).*?\*/|${ESCAPING_STRING}|"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60`,
    'gs',
  ),
  sqlite: new RegExp(
    String.raw`--[^\n]*|/\*.*?\*/|${STANDARD_STRING}|"[^"]*"|\x60[^\x60]*\x60|\[[^\]]*\]`,
    'gs',
  ),
};

/** Past this, a script is not read. Unclosed quotes make the patterns above slow. */
const MAX_SQL_LENGTH = 64 * 1024;

const QUERY =
  /^[( ]*(select|with|values|table|show|explain|describe|desc|use|begin|start transaction|commit|end|rollback)\b/;
const HIDDEN_WRITE = /\b(insert|update|delete|merge|into|create|replace(?! ?\()|prepared|execute)\b/;
const READING_PRAGMA =
  /^pragma (\w+\.)?(\w+_(x?info|list|check)\b[^=]*|\w*(version|mode|count|size|keys|encoding))$/;

/** Keywords that a bracket may follow, and functions that only compute. */
const PURE = new RegExp(
  `^(${`select from where and or not in exists any all some as on using join over filter by values when then else
    having union intersect except distinct between like is case lateral array row group limit explain with materialized
    count sum avg min max total abs round floor ceil ceiling mod power sqrt random rand stddev variance coalesce nullif
    ifnull if iif greatest least cast convert typeof varchar char numeric decimal length char_length lower upper trim
    ltrim rtrim substr substring left right replace concat concat_ws instr position split_part format printf hex quote
    md5 regexp_\\w+ group_concat string_agg array_\\w+ unnest generate_series bool_and bool_or percentile_\\w+ jsonb?
    jsonb?_\\w+ row_to_json to_\\w+ now date time datetime strftime julianday date_\\w+ datediff extract age year month day
    row_number rank dense_rank lag lead first_value last_value ntile version sqlite_version database user
    current_\\w+ pg_size_pretty pg_\\w+_size pg_get_\\w+ pg_typeof pg_is_in_recovery pragma_\\w+`
    .split(/\s+/)
    .join('|')})$`,
);

/** The text without its comments, and with each string or quoted name as `q`. */
export const codeOf = (sql: string, dialect: Dialect): string =>
  sql.replace(DATA[dialect], (data) => (/^(--|#|\/\*)/.test(data) ? ' ' : ' q '));

function impactOfStatement(statement: string): Impact {
  const conditional = /\bwhere\b/.test(statement) && !/\bwhere (true|1|(\d+) ?= ?\2)$/.test(statement);
  if (/^(drop|truncate)\b|^alter .*\bdrop (?!not null|default)/.test(statement)) return 'destroys';
  if (/^(delete|update)\b|^(with|explain analyze)\b.*\bdelete from\b/.test(statement) && !conditional)
    return 'destroys';
  if (READING_PRAGMA.test(statement) || /^(show create|set search_path)\b/.test(statement)) return 'reads';
  if (!QUERY.test(statement) || HIDDEN_WRITE.test(statement)) return 'writes';
  const called = [...statement.matchAll(/(?<![\w$])([\w$]+) ?\(/g)].map(([, name = '']) => name);
  return called.every((name) => PURE.test(name)) && !/['"\\]|\/\*/.test(statement) ? 'reads' : 'unclear';
}

export const worst = (impacts: Impact[]): Impact =>
  (['destroys', 'unclear', 'writes'] as const).find((impact) => impacts.includes(impact)) ?? 'reads';

export const isReadable = (sql: string | undefined): sql is string =>
  sql !== undefined && sql.length <= MAX_SQL_LENGTH;

export function impactOfSql(sql: string | undefined, dialect: Dialect): Impact {
  if (!isReadable(sql)) return 'unclear';
  const statements = codeOf(sql, dialect)
    .toLowerCase()
    .replace(/\/\*m?!\d*/g, ' ')
    .split(/;|\\g\b(?=[ \t]*(?:;|$))/m)
    .map((statement) => statement.replace(/\s+/g, ' ').trim())
    .filter(Boolean);
  return worst([isUnknown(sql) ? 'unclear' : 'reads', ...statements.map(impactOfStatement)]);
}
