import type { Node, Parser } from 'web-tree-sitter';
import { checkSize, type Budget } from '../limits';
import { unreadable, type Statement } from './ast';
import { StatementReader } from './statements';
import type { WordSource } from './words';

/** `parser` has the Bash grammar loaded. */
export function parseScript(parser: Parser, source: string, budget: Budget): Statement {
  checkSize(source);
  budget.produce(source.length);
  const tree = parser.parse(source, null, { progressCallback: () => budget.overdue });
  if (!tree) {
    parser.reset();
    budget.step();
    return unreadable('it does not parse');
  }
  try {
    const { rootNode } = tree;
    let substitutions: Map<number, Node> | undefined;
    const context: WordSource = {
      source,
      budget,
      parse: (script) => budget.nested(() => parseScript(parser, script, budget)),
      substitutionAt(offset) {
        substitutions ??= substitutionsIn(rootNode);
        const node = substitutions.get(offset);
        return node && source[node.endIndex - 1] === ')'
          ? { body: reader.block(node.children), end: node.endIndex }
          : undefined;
      },
    };
    const reader = new StatementReader(context);
    const statement = reader.block(rootNode.children);
    const skipped =
      source.slice(0, rootNode.firstChild?.startIndex) +
      source.slice(rootNode.lastChild?.endIndex ?? source.length);
    return rootNode.hasError || /[^ \t\n]/.test(skipped.replaceAll('\\\n', ''))
      ? unreadable('it does not parse', statement)
      : statement;
  } finally {
    tree.delete();
  }
}

/** Keyed by where the opening token really starts: inside quotes, the grammar gives it the spaces before it. */
function substitutionsIn(root: Node): Map<number, Node> {
  const nodes = root.descendantsOfType(['command_substitution', 'process_substitution']);
  return new Map(nodes.map((node) => [(node.firstChild?.endIndex ?? 0) - 2, node]));
}
