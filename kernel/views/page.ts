import { within } from '../../filters/io/errors.ts';
import { encodeText } from '../../filters/io/files/bytes.ts';
import { fileSystem } from '../../filters/io/files/file-system.ts';
import type { Scene } from '../../filters/scene/scene.ts';
import { notebook } from '../display/notebook.ts';
import { escapeHtml } from '../display/text.ts';
import { storeScene } from '../wire/arrays.ts';
import { VIEW_FORMAT } from '../wire/view.ts';

/** A browser cannot parse a much longer string. */
const LONGEST_PAGE = 400_000_000;

/** Writes a page that holds the scene and the code to draw it. */
export function savePage(path: string, scene: Scene): Promise<void> {
  return within(`Cannot save '${path}'`, undefined, async () => {
    const stored = storeScene(scene, LONGEST_PAGE);
    if (!stored) throw new RangeError('The view is too large for one page.');
    const page = `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${escapeHtml(path.replace(/^.*[/\\]|\.html?$/gi, ''))}</title>
<link rel="icon" href="data:,">
<style>body { margin: 0 }\n${await notebook.readAsset('view.css')}</style>
<body>
<script id="view" type="application/json">${JSON.stringify({ format: VIEW_FORMAT, scene: stored }).replaceAll('<', '\\u003c')}</script>
<script>${(await notebook.readAsset('view.js')).replaceAll(/<(?=\/script|!--)/gi, '\\x3c')}</script>
`;
    const draft = (await fileSystem()).draft(path);
    try {
      draft.append(encodeText(page));
      draft.close();
      draft.publish();
    } catch (error) {
      draft.discard();
      throw error;
    }
  });
}
