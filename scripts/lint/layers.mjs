// The layout of the source, as a function from two repository-relative paths to a complaint.
import path from 'node:path';

/** From top to bottom. A file belongs to the layer with the longest matching prefix. */
const layers = [
  'extension/',
  'kernel/',
  'kernel/wire/',
  'filters/index.ts',
  'filters/execute/',
  'filters/io/',
  'filters/', // the families of filters, which may use each other
  'filters/graph/',
  'filters/data/',
  'filters/device/',
  'filters/worklet/',
  'filters/scene/',
];

/** Whatever these layers import is loaded by the notebook's page. */
const pageLayers = ['extension/', 'kernel/wire/', 'filters/scene/'];

function layerOf(file) {
  if (/^filters\/[^/]+$/.test(file)) return 'filters/index.ts';
  return layers.filter((layer) => file.startsWith(layer)).sort((a, b) => b.length - a.length)[0];
}

/** Why `file` may not import `target`, or undefined if it may. `target` is undefined for another package. */
export function directionFault(file, target, { typesOnly }) {
  const from = layerOf(file);
  if (!from || target === 'package.json') return undefined;
  if (target === undefined) return from === 'filters/scene/' ? 'filters/scene depends on nothing.' : undefined;

  const to = layerOf(target);
  if (!to) return `${target} is not part of the product.`;
  if (layers.indexOf(to) < layers.indexOf(from))
    return `Imports point down the layout, and ${target} is above ${file}.`;
  if (pageLayers.includes(from) && !pageLayers.includes(to) && !typesOnly) {
    return `The page imports only kernel/wire and filters/scene, not ${target}.`;
  }
  return undefined;
}

/** Files in filters/ that may need Node. The others reach them through `import()`, which a browser never runs. */
export function needsNode(file) {
  return /^(node-.*|register)\.ts$/.test(path.basename(file));
}
