import type { Budget } from '../limits';
import type { Word } from '../syntax/ast';

/** Brace expansion. Only unquoted text takes part; every other part stands in as one placeholder. */
export function expandBraces(word: Word, budget: Budget): Word[] {
  if (!word.some((part) => part.type === 'text' && !part.quoted && part.text.includes('{'))) return [word];
  const outline = word
    .map((part, index) => (part.type === 'text' && !part.quoted ? part.text : `\x01${index}\x01`))
    .join('');
  return alternatives(outline, budget).map((text) =>
    text
      .split('\x01')
      .flatMap((piece, position): Word =>
        position % 2
          ? word.slice(+piece, +piece + 1)
          : piece
            ? [{ type: 'text', text: piece, quoted: false }]
            : [],
      ),
  );
}

function alternatives(text: string, budget: Budget): string[] {
  let results = [''];
  let rest = text;
  for (let group = firstGroup(rest, budget); group; group = firstGroup(rest, budget)) {
    const { before, choices } = group;
    const expanded: string[] = [];
    for (const choice of choices)
      budget.expandTo(results.length * expanded.push(...budget.nested(() => alternatives(choice, budget))));
    results = results.flatMap((start) => expanded.map((choice) => start + before + choice));
    budget.produce(results.length * (results[0]?.length ?? 0));
    rest = group.after;
  }
  budget.produce(results.length * rest.length);
  return results.map((start) => start + rest);
}

function firstGroup(
  text: string,
  budget: Budget,
): { before: string; choices: string[]; after: string } | undefined {
  for (let open = text.indexOf('{'); open >= 0; open = text.indexOf('{', open + 1)) {
    const cuts = [open];
    for (let at = open, depth = 0; at < text.length; at++) {
      if (at % 100 === 0) budget.step();
      depth += text[at] === '{' ? 1 : text[at] === '}' ? -1 : 0;
      if (depth === 1 && text[at] === ',') cuts.push(at);
      if (depth > 0) continue;
      const choices =
        cuts.length > 1
          ? cuts.map((cut, index) => text.slice(cut + 1, cuts[index + 1] ?? at))
          : range(text.slice(open + 1, at), budget);
      if (choices) return { before: text.slice(0, open), choices, after: text.slice(at + 1) };
      break;
    }
  }
  return undefined;
}

function range(text: string, budget: Budget): string[] | undefined {
  const [, from, to, stride = '1'] =
    /^(-?\d+|[A-Za-z])\.\.(-?\d+|[A-Za-z])(?:\.\.(-?\d+))?$/.exec(text) ?? [];
  if (!from || !to || /\d/.test(from) !== /\d/.test(to)) return undefined;
  const numeric = /\d/.test(from);
  const [first, last] = numeric ? [Number(from), Number(to)] : [from.charCodeAt(0), to.charCodeAt(0)];
  const step = (Math.abs(Number(stride)) || 1) * (last < first ? -1 : 1);
  const length = Math.floor((last - first) / step) + 1;
  budget.expandTo(Number.isFinite(length) ? length : Infinity);
  const width = [from, to].some((end) => /^-?0\d/.test(end)) ? Math.max(from.length, to.length) : 0;
  const show = (value: number) =>
    value < 0 ? `-${String(-value).padStart(width - 1, '0')}` : String(value).padStart(width, '0');
  return Array.from({ length }, (_, index) => (numeric ? show : String.fromCharCode)(first + index * step));
}
