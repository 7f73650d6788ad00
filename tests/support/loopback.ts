// Servers on this machine's loopback, and a raw client, for the tests of the sandbox's network.
import { writeFiles } from "./scratch.ts";

const encoder = new TextEncoder();

/** A raw connection that reads and writes text. */
export class Wire {
  text = "";

  constructor(connection) {
    this.connection = connection;
  }

  async send(data) {
    const bytes = typeof data === "string" ? encoder.encode(data) : data;
    for (let sent = 0; sent < bytes.length;) sent += await this.connection.write(bytes.subarray(sent));
  }

  /** Reads until all that has come matches `pattern`, or with no pattern until the peer hangs up. */
  async until(pattern) {
    const buffer = new Uint8Array(65536);
    while (!pattern?.test(this.text)) {
      const size = await this.connection.read(buffer).catch(() => null);
      if (size === null) break;
      this.text += new TextDecoder().decode(buffer.subarray(0, size));
    }
    return this.text;
  }

  [Symbol.dispose]() {
    try {
      this.connection.close();
    } catch {
      // The test closed it already.
    }
  }
}

/** Listens on loopback, or at a Unix socket's `path`, and gives each connection to `serve`. `wires` has them all. */
export function rawServer(serve = () => {}, path) {
  const listener = Deno.listen(path ? { transport: "unix", path } : { hostname: "127.0.0.1", port: 0 });
  const wires = [];
  const accepting = (async () => {
    for await (const connection of listener) {
      wires.push(new Wire(connection));
      Promise.resolve(serve(wires.at(-1))).catch(() => {});
    }
  })();
  return {
    port: listener.addr.port,
    wires,
    async [Symbol.asyncDispose]() {
      listener.close();
      await accepting;
      for (const wire of wires) wire[Symbol.dispose]();
    },
  };
}

/** An HTTP server that answers "served <method> <path> <body>". `requests` has the headers of each. */
export function webServer() {
  const requests = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    requests.push(Object.fromEntries(request.headers));
    return new Response(`served ${request.method} ${new URL(request.url).pathname} ${await request.text()}`);
  });
  const { port } = server.addr;
  return { port, requests, host: `127.0.0.1:${port}`, [Symbol.asyncDispose]: () => server.shutdown() };
}

/** A company's proxy, which answers every request itself: inside a tunnel, if that is what was asked for. */
export function upstreamProxy(status = "200 OK") {
  return rawServer(async (wire) => {
    if ((await wire.until(/\r\n\r\n/)).startsWith("CONNECT")) {
      await wire.send(`HTTP/1.1 ${status}\r\n\r\n`);
      await wire.until(/\r\n\r\n.*\r\n\r\n/s);
    }
    await wire.send("HTTP/1.1 200 OK\r\nContent-Length: 13\r\n\r\nfrom upstream");
    await wire.connection.closeWrite();
    await wire.until();
  });
}

/** Goes before an argv so that it resolves `names` to 127.0.0.1, and no other name at all. */
export function withOwnNames(dir, names) {
  writeFiles(dir, {
    "etc/hosts": `127.0.0.1 localhost ${names.join(" ")}\n`,
    "etc/nsswitch.conf": "hosts: files\n",
  });
  const files = ["/etc/hosts", "/etc/nsswitch.conf"].flatMap((path) => ["--ro-bind", dir + path, path]);
  return ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", ...files, "--"];
}
