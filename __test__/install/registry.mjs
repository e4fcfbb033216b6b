/** An npm registry on the loopback address that takes publishes. Under /git/ it serves a folder of bare repositories. */
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

export async function startRegistry(gitDir) {
  const documents = new Map();

  function publish(path, { _attachments, ...packument }) {
    if (documents.has(path)) return false;
    documents.set(path, JSON.stringify(packument));
    for (const [file, { data }] of Object.entries(_attachments)) {
      documents.set(`${path}/-/${file}`, Buffer.from(data, "base64"));
    }
    return true;
  }

  function read(path) {
    if (!path.startsWith("/git/")) return documents.get(path);
    const file = join(gitDir, path.slice("/git/".length));
    return existsSync(file) ? readFileSync(file) : undefined;
  }

  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    if (request.method === "PUT")
      return response.writeHead(publish(pathname, await json(request)) ? 201 : 403).end("{}");
    const body = read(pathname);
    response.writeHead(body ? 200 : 404).end(body ?? "{}");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
