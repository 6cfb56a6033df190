// A static host for `target/site/`, as unhelpful as a real one may be: the site is in a sub-folder,
// nothing is compressed, and only HTML has its media type.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const SITE = fileURLToPath(new URL("../../target/site/", import.meta.url));
const FOLDER = "/club/dice/";

/** Serves the site on a free port until it is stopped. `address` ends in a slash. */
export async function serveSite() {
  assert(fs.existsSync(path.join(SITE, "index.html")), "Build the site first, with web/build.");
  const files = new Map(fs.readdirSync(SITE).map((name) => [FOLDER + name, name]));
  files.set(FOLDER, "index.html");
  const server = http.createServer((request, response) => {
    const name = files.get(request.url?.split("?")[0] ?? "");
    if (name === undefined) return void response.writeHead(404).end("Not found\n");
    response.writeHead(200, {
      "Content-Type": name.endsWith(".html") ? "text/html" : "application/octet-stream",
      "X-Content-Type-Options": "nosniff",
    });
    response.end(fs.readFileSync(path.join(SITE, name)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const stop = async () => {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  };
  return { address: `http://127.0.0.1:${port}${FOLDER}`, stop };
}
