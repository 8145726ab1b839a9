// The server as the page knows it: its voices, and whether it answers and takes the token.

const ASK_EVERY_MS = 2000;
const ANSWER_MS = 3000;
const WITHOUT_TOKEN = "This server needs its token: enter it above.";
const WRONG_TOKEN = "The server refused this token: check it against FIRSTWORD_TOKEN.";
const NO_ANSWER = "The server is not answering. This page will go on trying.";

export class Server {
  token = "";
  voices = [];
  problem = "";
  silent = false; // It is stopped, frozen or out of reach.
  refused = false; // It wants another token.
  #request;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    setInterval(() => this.#poll(), ASK_EVERY_MS);
  }

  get hasToken() {
    return Boolean(this.token);
  }

  // A browser lets a WebSocket set no header but this one, and a URL would end up in logs.
  openSocket() {
    const bytes = new TextEncoder().encode(this.token);
    const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    const url = new URL("v1/synthesize", location.href.replace(/^http/, "ws"));
    return new WebSocket(url, ["firstword.v1", ...(hex ? [`bearer.${hex}`] : [])]);
  }

  async refresh() {
    const request = (this.#request = this.#ask());
    const { voices = this.voices, problem = "", refused = false } = await request;
    if (request !== this.#request) return; // The token has been edited since.
    this.#request = undefined;
    Object.assign(this, { voices, problem, refused, silent: problem === NO_ANSWER });
    this.#onChange();
  }

  // The server counts each refusal, so a refused token is not sent again by itself.
  #poll() {
    if (!this.#request && !this.refused && !document.hidden) this.refresh();
  }

  async #ask() {
    const refusal = { problem: this.token ? WRONG_TOKEN : WITHOUT_TOKEN, refused: true };
    if (/[^ -~]/.test(this.token)) return refusal; // No header can carry it.
    try {
      const headers = this.token ? { Authorization: `Bearer ${this.token}` } : {};
      const signal = AbortSignal.timeout(ANSWER_MS);
      // With --public-lists the voices need no token, so a path that does is asked as well.
      const [listing, guarded] = await Promise.all(
        ["v1/audio/voices", "v1/models/firstword"].map((path) => fetch(path, { headers, signal })),
      );
      const [{ voices, error }] = await Promise.all([listing.json(), guarded.json()]);
      return guarded.status === 401 ? { voices, ...refusal } : { voices, problem: error?.message };
    } catch {
      return { problem: NO_ANSWER };
    }
  }
}
