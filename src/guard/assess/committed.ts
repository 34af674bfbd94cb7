import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { sha256 } from '../../core/digest';
import { below } from '../../core/paths';
import { askGit, askGitSync, isObjectId, repositoryOf } from '../../platform/git';

/** Content that stands, or stood, at a path. No content means that nothing stood there. */
export interface Version {
  path: string;
  content?: Buffer;
}

/** The forms in which Git may hold a working file. Comparing these spares running the repository's filters. */
function storedForms(content: Buffer): Buffer[] {
  const lfsPointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(content)}\nsize ${content.length}\n`;
  const unixLines = content.includes('\r\n')
    ? [Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')]
    : [];
  return [content, ...unixLines, Buffer.from(lfsPointer)];
}

function isBlob(id: string, content: Buffer): boolean {
  const algorithm = id.length === 40 ? 'sha1' : 'sha256';
  return storedForms(content).some(
    (form) => createHash(algorithm).update(`blob ${form.length}\0`).update(form).digest('hex') === id,
  );
}

export function isCommittedSync({ path, content }: Version): boolean {
  const repository = repositoryOf(dirname(path));
  const id =
    repository &&
    askGitSync(repository, ['rev-parse', '--verify', '-q', `HEAD:${below(path, repository)}`])?.trim();
  return content !== undefined && isObjectId(id) && isBlob(id, content);
}

/** The versions that one of their repository's `revisions` holds exactly. */
export async function committedVersions<V extends Version>(
  versions: readonly V[],
  revisions: (repository: string) => readonly string[] = () => ['HEAD'],
  git = askGit,
): Promise<Set<V>> {
  const byRepository = new Map<string, V[]>();
  for (const version of versions.filter(({ path }) => !/[\r\n]/.test(path))) {
    const repository = repositoryOf(dirname(version.path));
    if (repository)
      byRepository
        .set(repository, byRepository.get(repository) ?? [])
        .get(repository)
        ?.push(version);
  }
  const committed = new Set<V>();
  for (const [repository, members] of byRepository) {
    const questions = members.flatMap((version) =>
      revisions(repository).map((revision) => ({ version, revision })),
    );
    if (questions.length === 0) continue;
    const input = questions
      .map(({ version, revision }) => `${revision}:${below(version.path, repository)}\n`)
      .join('');
    const answers =
      (await git(repository, ['cat-file', '--batch-check=%(objectname)'], input))?.split('\n') ?? [];
    questions.forEach(({ version }, position) => {
      const answer = answers[position];
      const { content } = version;
      if (content ? isObjectId(answer) && isBlob(answer, content) : answer?.endsWith(' missing'))
        committed.add(version);
    });
  }
  return committed;
}
