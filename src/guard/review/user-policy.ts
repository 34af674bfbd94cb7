import { readFileSync, statSync } from 'node:fs';
import { lineOf, withEdit, type PolicyEdit } from '../../core/policy/edit';
import { ifPresent, UserError } from '../../platform/errors';
import { writeAtomically } from '../../platform/private-files';
import { resolvePath } from '../../platform/resolve-path';
import type { RunGuard } from '../../runguard/runguard';
import type { EditorSessions } from '../state/editor-sessions';
import type { PolicySource } from '../state/policy-source';

/** Changes the user's own policy file at their request, keeping its layout and comments. */
export class UserPolicy {
  constructor(
    private readonly parts: {
      policies: PolicySource;
      runGuard: RunGuard;
      editors: EditorSessions;
      onChange: () => void;
    },
  ) {}

  /** Throws if the edit cannot be made. */
  edited(edit: PolicyEdit): { file: string; content: Buffer } {
    // A link into a dotfiles folder stays a link.
    const file = resolvePath(this.parts.policies.current().status.userFile);
    const isOpen = this.parts.editors.isUnsaved(file);
    const content = isOpen
      ? undefined
      : withEdit(ifPresent(() => readFileSync(file)) ?? Buffer.from('version: 1\n'), edit);
    if (content) return { file, content };
    const cause = isOpen ? 'has unsaved changes' : 'could not be changed safely';
    throw new UserError(
      `Your policy ${cause}, so it is as it was. Run "Firebreak: Open Policy" and add: ${lineOf(edit)}`,
    );
  }

  async apply(edit: PolicyEdit): Promise<void> {
    const { runGuard, onChange } = this.parts;
    // Unannounced, the write would look like tampering in an open checkpoint.
    await runGuard.writeAsPerson([this.edited(edit).file], () => {
      const { file, content } = this.edited(edit);
      writeAtomically(
        file,
        content,
        ifPresent(() => statSync(file).mode & 0o777),
      );
    });
    onChange();
  }
}
