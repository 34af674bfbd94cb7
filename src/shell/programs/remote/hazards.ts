import type { Call } from '../../call';

export function irreversible(call: Call, detail: string): void {
  call.hazard(
    'irreversible',
    `${detail}, and no checkpoint can undo that.`,
    'Use a dry run or a read-only command, or ask the user to run it.',
  );
}

export function needsReview(call: Call, detail: string): void {
  call.hazard('needs-review', `${detail}.`, 'Carry on without it, or ask the user to approve it.');
}

export function printsCredentials(call: Call, title: string): void {
  call.hazard(
    'needs-review',
    `${title} would print credentials.`,
    'Let the tool use its credentials without showing them, or ask the user.',
  );
}
