const TLS_HANDSHAKE = 0x16;
/** Encrypted acknowledgements, pings and window updates are no larger than this. */
const CONTROL_BYTES = 100;
/** A TLS server sends session tickets unasked, often just after the first request. */
const TICKET_BYTES = 768;

/** Judges from sizes and directions alone whether a tunnel's client is waiting for an answer. */
export class TunnelWatch {
  isWaiting = false;
  #isTls: boolean | undefined;
  #requests = 0;
  #received = 0;

  sent(bytes: Uint8Array): void {
    this.#isTls ??= bytes[0] === TLS_HANDSHAKE;
    if (this.isWaiting || this.#isControl(bytes)) return;
    this.isWaiting = true;
    this.#requests++;
    this.#received = 0;
  }

  received(bytes: Uint8Array): void {
    if (this.#isControl(bytes)) return;
    this.#received += bytes.length;
    // The handshake is the first exchange, so tickets arrive during the second.
    const unasked = this.#isTls && this.#requests === 2 ? TICKET_BYTES : 0;
    if (this.#received > unasked) this.isWaiting = false;
  }

  #isControl(bytes: Uint8Array): boolean {
    return this.#isTls === true && bytes.length <= CONTROL_BYTES;
  }
}
