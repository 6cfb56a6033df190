// The site's entry: the workbench's page, with WebAssembly in Web Workers as its host.

import { start } from "../../src/workbench/page/main.js";
import { createEditor } from "./editor/index.js";
import { loadEngine } from "./loading.js";
import { offlinePage, readPacked } from "./offline.js";
import { WorkerPools } from "./pools.js";

const engine = loadEngine();
const pools = new WorkerPools(engine.then(({ module }) => module));

start({
  call: (route, body, signal) => pools.call(route, body, signal),
  createEditor,
  offlinePage: async (packed) => offlinePage((await engine).compressed, packed),
  packed: readPacked(),
});
