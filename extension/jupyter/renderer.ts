import type { ISessionContext, IThemeManager } from '@jupyterlab/apputils';
import type { IRenderMime } from '@jupyterlab/rendermime-interfaces';
import { Widget } from '@lumino/widgets';
import type { OutputView } from './output-view.ts';

/** JupyterLab's handle on one output. The drawing code loads with the first view. */
export class ViewRenderer extends Widget implements IRenderMime.IRenderer {
  readonly #session: ISessionContext | undefined;
  #view: OutputView | undefined;

  constructor(session: ISessionContext | undefined, themes: IThemeManager | null) {
    super();
    this.addClass('isoflux-view');
    this.#session = session;
    themes?.themeChanged.connect(() => this.#view?.redraw(), this);
  }

  async renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    const { OutputView } = await import('./output-view.ts');
    // Saving the picture into the output renders it again.
    if (this.isDisposed || this.#view?.shows(model)) return;
    this.#view?.dispose();
    this.#view = new OutputView(this.node, model, this.#session);
  }

  override dispose(): void {
    this.#view?.dispose();
    this.#view = undefined;
    super.dispose();
  }
}
