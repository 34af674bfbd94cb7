// An unguarded extension's file work. It is copied into that extension's folder, beside the libraries that it uses.
const fs = require('node:fs');
const { basename, join } = require('node:path');

/** For the slow tools, so that they too get many rounds. */
const FEW = 10;

/** Each has the same files: `files` lie below `source`, `archive` holds them, and `out` is an empty folder. */
const tools = {
  'Index with fast-glob': async ({ source }) => {
    const files = await require('fast-glob')('**/*.ts', { cwd: source, absolute: true, stats: true });
    await Promise.all(files.map(({ path }) => fs.promises.readFile(path, 'utf8')));
  },
  'Format in place with Prettier': async ({ files }) => {
    for (const filepath of files.slice(0, FEW)) {
      const text = await fs.promises.readFile(filepath, 'utf8');
      await fs.promises.writeFile(filepath, await require('prettier').format(text, { filepath }));
    }
  },
  'Compile with TypeScript': ({ files, source }) => {
    const options = { outDir: join(source, '..', 'compiled'), noCheck: true, noLib: true, types: [] };
    require('typescript').createProgram(files.slice(0, FEW), options).emit();
  },
  'Unpack with tar, and remove': async ({ archive, out }) => {
    await require('tar').extract({ file: archive, cwd: out });
    await fs.promises.rm(join(out, 'source'), { recursive: true });
  },
  'Copy with fs-extra, and remove': async ({ source, out }) => {
    await require('fs-extra').copy(source, join(out, 'copy'));
    await require('fs-extra').remove(join(out, 'copy'));
  },
};

/** With nothing done between the calls, so they show the most that a call can cost. */
const loops = {
  'List, stat and read': async ({ source }) => {
    for (const folder of await fs.promises.readdir(source))
      await Promise.all(
        (await fs.promises.readdir(`${source}/${folder}`)).map(async (name) => {
          await fs.promises.stat(`${source}/${folder}/${name}`);
          await fs.promises.readFile(`${source}/${folder}/${name}`, 'utf8');
        }),
      );
  },
  'Read, write, rename and remove': async ({ files, out }) => {
    for (const [index, file] of files.entries()) {
      await fs.promises.writeFile(`${out}/${index}.tmp`, await fs.promises.readFile(file));
      await fs.promises.rename(`${out}/${index}.tmp`, `${out}/${index}.js`);
    }
    for (const index of files.keys()) await fs.promises.unlink(`${out}/${index}.js`);
  },
  'Read and overwrite': async ({ files }) => {
    for (const file of files) await fs.promises.writeFile(file, await fs.promises.readFile(file));
  },
  'Synchronous: read': ({ files }) => {
    for (let pass = 0; pass < 5; pass++) for (const file of files) fs.readFileSync(file, 'utf8');
  },
  'Synchronous: read, write and remove': ({ files, out }) => {
    for (const [index, file] of files.entries())
      fs.writeFileSync(`${out}/${index}.js`, fs.readFileSync(file, 'utf8'));
    for (const index of files.keys()) fs.unlinkSync(`${out}/${index}.js`);
  },
  'Synchronous: read and overwrite': ({ files }) => {
    for (const file of files) fs.writeFileSync(file, fs.readFileSync(file, 'utf8'));
  },
};

exports.workloads = { ...tools, ...loops };

exports.pack = (folder, file) =>
  require('tar').create({ file, cwd: join(folder, '..'), gzip: true }, [basename(folder)]);
