import * as z from 'zod';
import type { Params } from '../../platform/rpc';

export type Schemas<Api> = { [Method in keyof Api]: z.ZodType<Params<Api, Method>> };

export const path = z.string().min(1).max(8192);
export const id = z.string().min(1).max(200);
export const nothing = z.object({}).transform((): Record<string, never> => ({}));
