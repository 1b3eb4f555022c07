import { randomUUID } from 'node:crypto';
import { VIEW_COMM_TARGET, VIEW_MIME_TYPE } from '../../kernel/wire/view.ts';

/** Runs a cell, and acts as the page of its view. */
export async function watch(kernel, code, cellId = 'live') {
  const { outputs, trace } = await kernel.run(code, { cellId });
  if (trace) throw new Error(trace);
  const data = outputs.map(({ content }) => content.data?.[VIEW_MIME_TYPE]).find(Boolean);
  const comm_id = randomUUID();
  const send = (message) => kernel.send('comm_msg', { comm_id, data: message });
  kernel.send('comm_open', { comm_id, target_name: VIEW_COMM_TARGET, data });
  return {
    send,
    act: (action) => send({ type: 'act', action }),
    /** The next frame that `accepts` likes, as its first layer with its controls. */
    async frame(accepts = (_layer) => true) {
      for (;;) {
        const { content } = await kernel.next(
          ({ content }) => content.comm_id === comm_id && content.data.type === 'frame',
        );
        kernel.messages.length = 0;
        send({ type: 'drawn' });
        const { scene, controls, error } = content.data;
        if (error) throw new Error(error);
        const layer = { ...JSON.parse(scene).layers[0], controls };
        if (accepts(layer)) return layer;
      }
    },
  };
}
