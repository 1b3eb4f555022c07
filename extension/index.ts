import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { IThemeManager, type ISessionContext } from '@jupyterlab/apputils';
import { IConsoleTracker } from '@jupyterlab/console';
import { INotebookTracker } from '@jupyterlab/notebook';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import { VIEW_MIME_TYPE } from '../kernel/wire/view.ts';
import { ViewRenderer } from './jupyter/renderer.ts';

const plugin: JupyterFrontEndPlugin<void> = {
  id: 'isoflux:views',
  description: 'Shows Isoflux views in cell outputs.',
  autoStart: true,
  requires: [IRenderMimeRegistry],
  optional: [INotebookTracker, IConsoleTracker, IThemeManager],
  activate(
    _app,
    shared: IRenderMimeRegistry,
    notebooks: INotebookTracker | null,
    consoles: IConsoleTracker | null,
    themes: IThemeManager | null,
  ) {
    const register = (registry: IRenderMimeRegistry, session?: ISessionContext) =>
      registry.addFactory({
        // An output is only ever drawn or shown as text, so one from an untrusted notebook can run nothing.
        safe: true,
        mimeTypes: [VIEW_MIME_TYPE],
        defaultRank: 0,
        createRenderer: () => new ViewRenderer(session, themes),
      });
    register(shared);
    // Each panel has its own copy of the registry, which is how a view learns of its kernel.
    notebooks?.forEach((panel) => register(panel.content.rendermime, panel.sessionContext));
    notebooks?.widgetAdded.connect((_, panel) => register(panel.content.rendermime, panel.sessionContext));
    consoles?.widgetAdded.connect((_, panel) => register(panel.console.rendermime, panel.sessionContext));
  },
};

export default plugin;
