// Headless Chromium, driven over its debugging protocol on loopback.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { exists, start, waitFor } from "./scratch.ts";

/** `await using browser = await openBrowser()`. With NOX_SCREENSHOTS set to a folder, screenshots are kept there. */
export async function openBrowser() {
  const dir = Deno.makeTempDirSync({ prefix: "nox-browser-" });
  const flags =
    "--headless --no-sandbox --disable-gpu --hide-scrollbars --disable-background-networking --no-first-run";
  const argv = [
    "chromium",
    ...flags.split(" "),
    "--remote-debugging-port=0",
    `--user-data-dir=${dir}`,
    "about:blank",
  ];
  const { done } = start(argv, { env: { PATH: Deno.env.get("PATH"), HOME: dir, TMPDIR: dir } });
  let ended;
  done.then((result) => ended = result);
  const portFile = join(dir, "DevToolsActivePort");
  const [, port, path] = await waitFor("Chromium to start", () => {
    assert.ok(!ended, `Chromium exited: ${ended?.stderr}`);
    return exists(portFile) && /^(\d+)\n(.+)/.exec(Deno.readTextFileSync(portFile));
  });

  const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`);
  const closed = new Promise((resolve) => socket.onclose = resolve);
  const waiting = new Map();
  const events = [];
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.id) waiting.get(message.id)?.(message);
    else events.push(message);
  };
  await new Promise((resolve) => socket.onopen = resolve);
  const call = async (method, params = {}, sessionId = undefined) => {
    const id = waiting.size + 1;
    const answer = new Promise((resolve) => waiting.set(id, resolve));
    socket.send(JSON.stringify({ id, method, params, sessionId }));
    const { result, error } = await Promise.race([
      answer,
      closed.then(() => ({ error: "Chromium went away" })),
    ]);
    assert.equal(error, undefined);
    return result;
  };

  return {
    /** Loads a page from a file, as a user would. */
    async open(html, { dark = false, width = 1280 } = {}) {
      const { targetId } = await call("Target.createTarget", { url: "about:blank" });
      const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
      const send = (method, params) => call(method, params, sessionId);
      const seen = (name) => events.filter((event) => event.sessionId === sessionId && event.method === name);
      const file = join(dir, `${targetId}.html`);
      Deno.writeTextFileSync(file, html);
      await Promise.all([
        ...["Page", "Network", "Log"].map((domain) => send(`${domain}.enable`)),
        send("Emulation.setDeviceMetricsOverride", {
          width,
          height: 800,
          deviceScaleFactor: 1,
          mobile: false,
        }),
        send("Emulation.setEmulatedMedia", {
          features: [{ name: "prefers-color-scheme", value: dark ? "dark" : "light" }],
        }),
      ]);
      await send("Page.navigate", { url: `file://${file}` });
      const page = pageOf(send, seen, file);
      await waitFor(
        "the page to load",
        () => page.evaluate(() => location.protocol === "file:" && document.readyState === "complete"),
      );
      return page;
    },
    async [Symbol.asyncDispose]() {
      socket.send(JSON.stringify({ id: waiting.size + 1, method: "Browser.close" }));
      await Promise.all([done, closed]);
      Deno.removeSync(dir, { recursive: true });
    },
  };
}

function pageOf(send, seen, file) {
  return {
    /** Runs a function in the page, with JSON arguments, and returns its JSON result. */
    async evaluate(inPage, ...args) {
      const expression = `(${inPage})(...${JSON.stringify(args)})`;
      const { result, exceptionDetails } = await send("Runtime.evaluate", {
        expression,
        returnByValue: true,
      });
      assert.equal(exceptionDetails?.exception?.description, undefined);
      return result.value;
    },
    /** Whatever else the page asked for, and whatever the browser complained of. */
    sideEffects: () => [
      ...seen("Network.requestWillBeSent").map(({ params }) => params.request.url)
        .filter((url) => url !== `file://${file}`),
      ...seen("Log.entryAdded").map(({ params }) => params.entry.text),
    ],
    async screenshot(name) {
      const folder = Deno.env.get("NOX_SCREENSHOTS");
      if (!folder) return;
      const { cssContentSize } = await send("Page.getLayoutMetrics");
      const clip = { ...cssContentSize, scale: 1 };
      const { data } = await send("Page.captureScreenshot", { clip, captureBeyondViewport: true });
      Deno.writeFileSync(join(folder, `${name}.png`), Buffer.from(data, "base64"));
    },
  };
}
