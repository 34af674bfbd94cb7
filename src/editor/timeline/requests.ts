import * as z from 'zod/mini';

const text = z.string().check(z.minLength(1), z.maxLength(32_768));

const undoRequest = z.object({
  id: text,
  wholeRun: z.optional(z.boolean()),
  paths: z.optional(z.array(text)),
  part: z.optional(z.enum(['kept', 'restored'])),
});

export const timelineRequest = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['showMore', 'closeUndo']) }),
  z.object({ type: z.literal('showDiffs'), id: z.optional(text) }),
  z.object({ type: z.literal('previewUndo'), request: undoRequest }),
  z.object({ type: z.literal('confirmUndo'), revision: text }),
]);
