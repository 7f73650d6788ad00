/** The proxy's socket, in its working directory. */
export const SOCKET_NAME = "proxy.sock";

/** The one line of JSON on the proxy's stdin. The proxy ends when stdin does. */
export interface ProxySettings {
  hosts: readonly string[] | "open";
  /** The user's own proxies, by the scheme they serve, and the hosts that bypass them. */
  upstream: { http?: string; https?: string; except?: string };
  limits: { connections: number; headerMs: number; idleMs: number };
}

/** A line of JSON on the proxy's stdout. The first says that it is listening. */
export type ProxyEvent = { openRequests: number } | { refused: string };
