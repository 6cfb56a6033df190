// What the bundler supplies.

/** The workbench's own `index.html`, without its links and its script. */
declare const SHELL_HTML: string;
/** `worker.js`, bundled. */
declare const WORKER_SOURCE: string;

/** The bindings that `web/build` generates. */
declare module "wgr-engine" {
  export function initSync(options: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
  export function answer(route: string, body: string, isQuick: boolean): string;
  export function fault(): string;
}
