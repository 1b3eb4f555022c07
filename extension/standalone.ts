// The script of a page written by `view.save`, which holds its scene in the element #view.
import { restoreScene } from '../kernel/wire/arrays.ts';
import type { ViewOutput } from '../kernel/wire/view.ts';
import { Panel } from './panel.ts';

const { scene } = JSON.parse(document.querySelector('#view')!.textContent) as ViewOutput;
const panel = new Panel({}, { send() {}, adjusted() {} });
document.body.append(panel.node);
try {
  panel.show(restoreScene(scene!));
  panel.draw();
} catch (error) {
  panel.showError((error as Error).message);
}
