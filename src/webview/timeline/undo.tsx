import type { Receipt } from '../../core/receipt';
import type { PanelState } from '../../protocol/panel/panel-messages';
import type { TimelineState } from '../../protocol/panel/timeline-messages';
import {
  canBeRedone,
  UNDO_STATE_WORDS,
  type UndoFile,
  type UndoPreview,
  type UndoRequest,
} from '../../protocol/undo';
import { counted } from '../../text/storage-text';
import { visibleLine } from '../../text/visible-text';
import { DiffLines } from '../diff';
import { Button } from '../parts';
import { useTimeline } from './channel';

function usePreview(): (request: UndoRequest) => void {
  const send = useTimeline();
  return (request) => send({ type: 'previewUndo', request });
}

/** Called once, as the preview opens: it may lie below the edge of the panel. */
const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' });

function useClose(): () => void {
  const send = useTimeline();
  return () => send({ type: 'closeUndo' });
}

/** A receipt's ways to undo, or the preview of the one that was picked. */
export function UndoOffer({ receipt, state }: { receipt: Receipt; state: PanelState }) {
  const show = usePreview();
  const { undo } = state.timeline;
  const { id, kind, keptCount, restoredCount, run, conversation } = receipt;
  if (undo?.request.id === id) return <UndoPreviewBox undo={undo} />;
  if (!receipt.changeSet) return null;
  return (
    <div class="undo-buttons">
      {restoredCount > 0 && <Button onPress={() => show({ id, part: 'restored' })}>Reinstate…</Button>}
      {keptCount > 0 && (
        <Button onPress={() => show({ id, part: 'kept' })}>
          {canBeRedone(receipt) ? 'Redo…' : restoredCount > 0 ? 'Undo kept…' : 'Undo…'}
        </Button>
      )}
      {kind !== 'undo' && (run ?? conversation) && (
        <Button onPress={() => show({ id, wholeRun: true })}>
          {run ? 'Undo run…' : 'Undo conversation…'}
        </Button>
      )}
    </div>
  );
}

export function UndoPreviewBox({ undo }: { undo: NonNullable<TimelineState['undo']> }) {
  const close = useClose();
  return (
    <div class="undo" role="group" aria-label="Preview" ref={reveal}>
      {undo.preview ? (
        <Preview request={undo.request} preview={undo.preview} />
      ) : (
        <div class="stack">
          <p role="alert">{visibleLine(undo.failure ?? '')}</p>
          <Button onPress={close}>Close</Button>
        </div>
      )}
    </div>
  );
}

function Preview({ request, preview }: { request: UndoRequest; preview: UndoPreview }) {
  const [show, close, send] = [usePreview(), useClose(), useTimeline()];
  const { verb, subject, files, fileCount, writeCount, conflictCount, notes, revision } = preview;
  const choose = (paths?: string[]) => show({ ...request, paths });
  const chosen = request.paths ?? files.map(({ path }) => path);
  const toggle = ({ path }: UndoFile) =>
    choose(chosen.includes(path) ? chosen.filter((other) => other !== path) : [...chosen, path]);
  return (
    <>
      <strong>
        {verb} {subject}
      </strong>
      {notes.map((note) => (
        <p>{visibleLine(note)}</p>
      ))}
      {fileCount > 1 && (
        <p class="undo-buttons">
          <Button kind="link" onPress={() => choose()}>
            All
          </Button>
          <Button kind="link" onPress={() => choose([])}>
            None
          </Button>
        </p>
      )}
      <ul>
        {files.map((file) => (
          <FileRow key={file.path} file={file} onToggle={() => toggle(file)} />
        ))}
      </ul>
      {fileCount > files.length && <p class="muted">and {fileCount - files.length} more</p>}
      {conflictCount > 0 && <p>{counted(conflictCount, 'conflict')} will be left alone.</p>}
      {writeCount === 0 && <p class="muted">No file would change.</p>}
      <div class="undo-buttons">
        {writeCount > 0 && (
          <Button kind="primary" onPress={() => send({ type: 'confirmUndo', revision })}>
            {verb} {counted(writeCount, conflictCount > 0 ? 'other file' : 'file')}
          </Button>
        )}
        <Button onPress={close}>Cancel</Button>
      </div>
    </>
  );
}

function FileRow({
  file: { label, state, cause, diff },
  onToggle,
}: {
  file: UndoFile;
  onToggle: () => void;
}) {
  const isFixed = state === 'conflict' || state === 'unchanged';
  const effect = diff && !isFixed ? `${diff.operation}, ` : '';
  return (
    <li class={`undo-file ${state}`}>
      <label>
        <input
          type="checkbox"
          checked={!isFixed && state !== 'left-out'}
          disabled={isFixed}
          onChange={onToggle}
        />
        {visibleLine(label)}
      </label>
      <p class="muted sentence">
        {effect}
        {UNDO_STATE_WORDS[state]}
        {cause && `: ${visibleLine(cause)}`}
      </p>
      {diff && state === 'conflict' && <p class="muted">What has changed since:</p>}
      {diff && <DiffLines diff={diff} />}
    </li>
  );
}
