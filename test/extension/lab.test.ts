// Every test that needs real JupyterLab. They are one file to vitest, so that they share a server and a browser.
import './first-notebook.ts';
import './pictures.ts';
import './interaction.ts';
import './simulation.ts';
import './lifetime.ts';
import './saved.ts';
