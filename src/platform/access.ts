import { accessSync, constants } from 'node:fs';

function permits(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

export const isWritable = (path: string): boolean => permits(path, constants.W_OK);

export const isExecutable = (path: string): boolean => permits(path, constants.X_OK);
