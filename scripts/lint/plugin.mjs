// Oxlint rules for the layout. They resolve each import, which the built-in pattern rules cannot do.
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { directionFault, needsNode } from './layers.mjs';

const ownNames = {
  isoflux: 'filters/index.ts',
  'isoflux/register': 'filters/worklet/register.ts',
  'isoflux/transform': 'filters/worklet/transform.ts',
};

/** A rule that reports whatever `findFault` says about each import or re-export. */
function importRule(findFault) {
  return {
    create(context) {
      const file = path.relative(context.cwd, context.filename).replaceAll(path.sep, '/');
      const check = (node) => {
        const specifier = node.source?.value;
        if (typeof specifier !== 'string') return;
        const message = findFault({
          file,
          specifier,
          target: specifier.startsWith('.') ? path.posix.join(file, '..', specifier) : ownNames[specifier],
          typesOnly: node.type === 'TSImportType' || node.importKind === 'type' || node.exportKind === 'type',
          lazy: node.type === 'ImportExpression',
        });
        if (message) context.report({ node: node.source, message });
      };
      return {
        ImportDeclaration: check,
        ImportExpression: check,
        ExportAllDeclaration: check,
        ExportNamedDeclaration: check,
        TSImportType: check,
      };
    },
  };
}

export default {
  meta: { name: 'isoflux' },
  rules: {
    'import-direction': importRule(({ file, target, typesOnly }) => directionFault(file, target, { typesOnly })),
    'portable-filters': importRule(({ file, specifier, target, typesOnly, lazy }) => {
      if (!file.startsWith('filters/') || needsNode(file) || typesOnly || lazy) return undefined;
      if (!(target ? needsNode(target) : isBuiltin(specifier))) return undefined;
      return `filters/ also runs in a browser: load ${specifier} with import(), or from a file named node-*.ts.`;
    }),
  },
};
