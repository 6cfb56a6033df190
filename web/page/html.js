// Assembles the page as one HTML file: the site's `index.html` in the bundler, and the offline
// file in the browser. Its script and styles are inline, so no host's media types matter. Each
// part is marked, so that an open page can read it back to make an offline file.

/**
 * @typedef {object} Parts
 * @property {string} policy The Content Security Policy.
 * @property {string} icon A `data:` URL.
 * @property {string} style
 * @property {string} script
 * @property {string} licences
 * @property {{ url: string, size: number } | { base64: string }} engine WebAssembly, as xz.
 * @property {{ title: string, address: string, files: string }} [packed] Any text at all.
 */

const LOADING = `<aside data-part="loading" aria-label="Loading">
<p role="status">Loading wgr…</p><progress aria-label="How much has loaded"></progress>
</aside>`;

/**
 * @param {string} shell
 * @param {Parts} parts
 */
export function assemble(shell, { policy, icon, style, script, licences, engine, packed }) {
  const head = [
    `<meta data-part="policy" http-equiv="Content-Security-Policy" content="${escape(policy)}">`,
    "url" in engine &&
      `<link data-part="engine" rel="preload" as="fetch" crossorigin href="${escape(engine.url)}" data-size="${engine.size}">`,
    `<link data-part="icon" rel="icon" href="${escape(icon)}">`,
    `<style data-part="style">${style}</style>`,
  ];
  const body = [
    LOADING,
    packed && dataBlock("packed", JSON.stringify(packed).replaceAll("<", "\\u003c")),
    "base64" in engine && dataBlock("engine", engine.base64),
    `<script data-part="script">${script}</script>`,
    dataBlock("licences", licences),
  ];
  const [start, middle, end] = shell.split(/(?=<\/head>|<\/body>)/);
  const titled = packed ? start.replace(/(?<=<title>)[^<]*/, () => escape(packed.title)) : start;
  return [titled, ...head, middle, ...body, end].filter(Boolean).join("\n");
}

/**
 * The element that holds a part of the open page, if it has that part.
 * @param {keyof Parts | "loading"} name
 */
export function findPart(name) {
  return /** @type {HTMLElement | null} */ (
    document.querySelector(`:is(head, body) > [data-part="${name}"]`)
  );
}

/**
 * @param {keyof Parts} name
 * @param {string} text Must hold no `</script` and no `<!--`.
 */
function dataBlock(name, text) {
  return `<script data-part="${name}" type="text/plain">${text}</script>`;
}

/** @param {string} text */
function escape(text) {
  return text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
