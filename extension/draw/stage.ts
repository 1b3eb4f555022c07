import '@kitware/vtk.js/Rendering/OpenGL/Actor';
import '@kitware/vtk.js/Rendering/OpenGL/Camera';
import '@kitware/vtk.js/Rendering/OpenGL/PolyDataMapper';
import '@kitware/vtk.js/Rendering/OpenGL/Renderer';
import '@kitware/vtk.js/Rendering/OpenGL/Texture';
import '@kitware/vtk.js/Rendering/OpenGL/Volume';
import '@kitware/vtk.js/Rendering/OpenGL/VolumeMapper';
import type vtkRenderer from '@kitware/vtk.js/Rendering/Core/Renderer';
import vtkRenderWindow from '@kitware/vtk.js/Rendering/Core/RenderWindow';
import type vtkRenderWindowInteractor from '@kitware/vtk.js/Rendering/Core/RenderWindowInteractor';
import vtkOpenGLRenderWindow from '@kitware/vtk.js/Rendering/OpenGL/RenderWindow';

/** A browser keeps only 16 WebGL contexts, so every view draws on this one, off screen, and copies the result. */
class Stage {
  readonly #window = vtkRenderWindow.newInstance();
  readonly #view = vtkOpenGLRenderWindow.newInstance();
  readonly #canvas = this.#view.getCanvas()!;
  readonly #gl = this.#canvas.getContext('webgl2', { powerPreference: 'high-performance' });

  constructor() {
    if (!this.#gl) throw new Error('This browser offers no WebGL 2, which views need.');
    this.#window.addView(this.#view);
    // The volume mapper asks an interactor whether the camera is moving. Gestures are handled elsewhere.
    this.#window.setInteractor({
      isAnimating: () => false,
      onAnimationFrameRateUpdate: () => ({ unsubscribe() {} }),
      render: () => this.#view.traverseAllPasses(),
    } as unknown as vtkRenderWindowInteractor);
  }

  get lost(): boolean {
    return this.#gl!.isContextLost();
  }

  render(renderer: vtkRenderer, width: number, height: number): HTMLCanvasElement {
    this.#window.addRenderer(renderer);
    for (const other of this.#window.getRenderers()) other.setDraw(other === renderer);
    this.#view.setSize(width, height);
    this.#window.render();
    return this.#canvas;
  }

  release(renderer: vtkRenderer): void {
    this.#window.removeRenderer(renderer);
    if (this.lost) return;
    // A pass that draws nothing still frees the buffers of what has left.
    for (const other of this.#window.getRenderers()) other.setDraw(false);
    this.#window.render();
  }
}

let stage: Stage | undefined;

/** The canvas holds the picture only until the next call. */
export function render(renderer: vtkRenderer, width: number, height: number): HTMLCanvasElement {
  if (!stage || stage.lost) stage = new Stage();
  return stage.render(renderer, width, height);
}

export function release(renderer: vtkRenderer): void {
  stage?.release(renderer);
}
