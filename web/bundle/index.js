// Makes `target/site/` from the page's sources and the engine in `target/web/`.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

import { assemble } from "../page/html.js";
import { licences } from "./licences.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const PAGE = path.join(ROOT, "src/workbench/page");
const ENGINE = path.join(ROOT, "target/web");
const SITE = path.join(ROOT, "target/site");

const shell = fs
  .readFileSync(path.join(PAGE, "index.html"), "utf8")
  .replace(/\s*(<link\b[^>]*>|<script\b.*?<\/script>)/gs, "");
const worker = await bundle("worker.js", {
  alias: { "wgr-engine": path.join(ENGINE, "wgr_web.js") },
  // Only the bindings' own loader reads this, and it is not used.
  define: { "import.meta.url": "undefined" },
});
const page = await bundle("site.js", {
  define: { SHELL_HTML: JSON.stringify(shell), WORKER_SOURCE: JSON.stringify(worker.text) },
});
const style = await bundle("site.css", { loader: { ".svg": "dataurl" } });

// esbuild escapes `</script`, but this too can change where an inline script ends.
const script = page.text.replaceAll("<!--", "\\x3c!--");
const engine = fs.readFileSync(path.join(ENGINE, "wgr_web_bg.wasm.xz"));
// Its hash keeps a cached page from another release's engine.
const engineName = `engine-${sha256(engine).toString("hex", 0, 8)}.bin`;
const policy = [
  "default-src 'none'",
  `script-src 'sha256-${sha256(script).toString("base64")}' 'wasm-unsafe-eval'`,
  "worker-src blob:",
  // CodeMirror writes its own style element.
  "style-src 'unsafe-inline'",
  "img-src data: blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
];
const html = assemble(shell, {
  policy: policy.join("; "),
  icon: `data:image/svg+xml;base64,${fs.readFileSync(path.join(PAGE, "icon.svg"), "base64")}`,
  style: style.text,
  script,
  licences: licences(ROOT, page.inputs).replace(/<(?=\/script|!--)/gi, "< "),
  engine: { url: engineName, size: engine.length },
});

fs.rmSync(SITE, { recursive: true, force: true });
fs.mkdirSync(SITE);
const files = { "index.html": html, [engineName]: engine };
for (const [name, content] of Object.entries(files)) {
  fs.writeFileSync(path.join(SITE, name), content);
  console.log(`target/site/${name}: ${Math.ceil(Buffer.byteLength(content) / 1000)} kB`);
}

/**
 * One file of `web/page/` with all that it imports, and the paths of those.
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 */
async function bundle(entry, options) {
  const { outputFiles, metafile } = await build({
    ...options,
    absWorkingDir: ROOT,
    entryPoints: [`web/page/${entry}`],
    bundle: true,
    minify: true,
    format: "iife",
    // The sources are modules, which are strict.
    banner: { js: '"use strict";' },
    target: "es2022",
    legalComments: "none",
    metafile: true,
    write: false,
  });
  return { text: outputFiles[0].text, inputs: Object.keys(metafile.inputs) };
}

/** @param {string | Buffer} content */
function sha256(content) {
  return createHash("sha256").update(content).digest();
}
