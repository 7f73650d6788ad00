import { runAttached } from "../../lib/process/run_attached.ts";
import { closeQuietly, relay } from "./relay.ts";

const NOT_STARTED = 127;

/** Inside the sandbox: offers the proxy's socket on a loopback port, and runs the job with that as its proxy. */
export async function runBridge([socket = "", ...argv]: string[]): Promise<number> {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  void accept(listener, socket);
  const url = `http://127.0.0.1:${listener.addr.port}`;
  const proxies = { HTTPS_PROXY: url, https_proxy: url, HTTP_PROXY: url, http_proxy: url };
  return await runAttached(argv, proxies).catch((error) => {
    console.error(String(error));
    return NOT_STARTED;
  });
}

async function accept(listener: Deno.TcpListener, socket: string): Promise<void> {
  for (;;) {
    // Accepting fails while descriptors have run out, which must not end the job.
    const client = await listener.accept().catch(() => new Promise<void>((done) => setTimeout(done, 100)));
    if (client) void forward(client, socket);
  }
}

async function forward(client: Deno.TcpConn, path: string): Promise<void> {
  let proxy: Deno.UnixConn | undefined;
  try {
    client.setNoDelay(true);
    proxy = await Deno.connect({ transport: "unix", path });
    // The proxy may answer and hang up before it has read everything, and its answer must still arrive.
    await Promise.all([relay(client, proxy).catch(() => {}), relay(proxy, client)]);
  } catch {
    // Closing both ends tells the client.
  }
  closeQuietly(client);
  closeQuietly(proxy);
}
