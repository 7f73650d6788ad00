const PRIVATE = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"],
  ...["192.0.0.0/24", "192.168.0.0/16", "224.0.0.0/3"],
  ...["::/96", "64:ff9b:1::/48", "fc00::/7", "fe80::/9", "ff00::/8"],
];
const IPV4_MAPPED = 0xffffn << 32n;
const NAT64 = 0x64ff9bn << 64n;

/** An address as 128 bits, IPv4 in its mapped form. Undefined for a name. */
function bitsOf(address: string): bigint | undefined {
  if (/^\d+(?:\.\d+){3}$/.test(address)) {
    return IPV4_MAPPED | address.split(".").reduce((bits, part) => bits << 8n | BigInt(part), 0n);
  }
  const normal = URL.parse(`http://[${address.replace(/[[\]]|%.*/g, "")}]`)?.hostname.slice(1, -1);
  if (normal === undefined) return undefined;
  const [left = [], right = []] = normal.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...left, ...Array<string>(8 - left.length - right.length).fill("0"), ...right];
  const bits = groups.reduce((bits, group) => bits << 16n | BigInt(`0x${group}`), 0n);
  return bits >> 32n === NAT64 ? IPV4_MAPPED | (bits & 0xffffffffn) : bits;
}

export function isAddress(host: string): boolean {
  return bitsOf(host) !== undefined;
}

/** Whether an address is `range`, or lies in it if that has a prefix length. False if either is not an address. */
export function inRange(address: string, range: string): boolean {
  const [, start = "", length] = /^(.*?)(?:\/(\d{1,3}))?$/s.exec(range) ?? [];
  const [bits, base] = [bitsOf(address), bitsOf(start)];
  if (bits === undefined || base === undefined) return false;
  const free = BigInt(
    length === undefined ? 0 : Math.max(0, (start.includes(":") ? 128 : 32) - Number(length)),
  );
  return bits >> free === base >> free;
}

/** Whether an address belongs to this machine or a local network, where a cloud's metadata service also lives. */
export function isPrivate(address: string): boolean {
  return PRIVATE.some((range) => inRange(address, range));
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || inRange(host, "127.0.0.0/8") || inRange(host, "::1");
}
