// One utterance, on a WebSocket of its own, from its first token until it has been played.
import { $, setText } from "./dom.js";
import { Mouth } from "./mouth.js";
import { Player, RATE } from "./player.js";
import { Segments } from "./segments.js";
import { showTiming } from "./timing.js";
import { Transcript } from "./transcript.js";

const MAX_LEAD_MS = 60000; // Bounds the audio that is queued in the browser.
const FOLLOW_MS = 20; // A timer, because a hidden tab gets no animation frames and still plays.

export class Reply {
  over = false;
  #server;
  #socket;
  #unsent = [];
  #text = []; // The code points sent so far, which is what the server's offsets count.
  #player = new Player();
  #transcript = new Transcript(this.#text);
  #segments = new Segments(this.#text);
  #mouth = new Mouth();
  #firstTokenAt;
  #firstAudioMs;
  #finished = false;
  #ended;
  #timer = setInterval(() => this.#follow(), FOLLOW_MS);

  constructor(server, settings) {
    this.#server = server;
    this.#socket = server.openSocket();
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = ({ reason }) => this.#lose(reason);
    this.opened = new Promise((resolve) => (this.#socket.onopen = resolve)).then(() => {
      this.#unsent.splice(0).forEach((action) => this.#send(action));
      if (server.problem) server.refresh();
    });
    const format = { sample_rate_hz: RATE };
    this.#send({ start: { ...settings, format, max_lead_ms: MAX_LEAD_MS } });
    $("#problem").textContent = "";
    $("#stop").disabled = false;
    $("#download").disabled = true;
    showTiming();
    this.#follow();
  }

  push(delta) {
    if (this.over || !delta) return;
    for (const character of delta) this.#text.push(character);
    this.#transcript.append(delta);
    this.#send({ text: delta.toWellFormed() });
  }

  finish() {
    this.#finished = true;
    this.#send({ finish: {} });
  }

  bargeIn() {
    if (this.over) return;
    const played = Math.round(this.#player.playedMs);
    this.#conclude(`Stopped after ${(played / 1000).toFixed(2)} s`, played);
    if (this.#socket.readyState === WebSocket.OPEN) this.#send({ cancel: { played_ms: played } });
    else this.#close();
  }

  // It writes nothing more to the page.
  discard() {
    this.bargeIn();
    this.#close();
  }

  wav() {
    return this.#player.wav();
  }

  #send(action) {
    if (this.#socket.readyState === WebSocket.CONNECTING) this.#unsent.push(action);
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    if (action.text) this.#firstTokenAt ??= performance.now();
    this.#socket.send(JSON.stringify({ utterance_id: "reply", ...action }));
  }

  #close() {
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }

  #receive({ segment, audio, first_audio, ended }) {
    if (ended) {
      this.#ended = ended;
      this.#transcript.markSkipped(ended.skipped);
      this.#segments.addNotices(ended);
      $("#problem").textContent = ended.error_message;
      this.#offerDownload();
      this.#close();
    } else if (audio && !this.over) {
      this.#firstAudioMs ??= performance.now() - this.#firstTokenAt;
      this.#player.add(audio);
      if (first_audio) showTiming(this.#firstAudioMs, first_audio);
    } else if (segment && !this.over) {
      for (const view of [this.#transcript, this.#segments, this.#mouth]) view.add(segment);
    }
  }

  // What has arrived is still played.
  #lose(reason) {
    this.#ended = { error_message: reason || "The connection failed or was refused." };
    if (!this.over) $("#problem").textContent = this.#ended.error_message;
    this.#server.refresh();
  }

  #follow() {
    const { playedMs, idle } = this.#player;
    this.#transcript.follow(playedMs);
    this.#segments.follow(playedMs);
    this.#mouth.follow(idle ? undefined : playedMs);
    if (!this.#ended || !idle) setText($("#state"), this.#state());
    else if (this.#ended.error_message) this.#conclude("Failed", playedMs);
    else this.#conclude(this.#ended.audio_ms ? "Finished" : "Nothing to say");
  }

  #state() {
    if (!this.#player.idle) return this.#player.blocked ? "Waiting for the browser’s sound" : "Speaking";
    if (this.#server.silent) return "The server is not answering";
    if (this.#socket.readyState === WebSocket.CONNECTING) return "Connecting";
    return this.#finished ? "Waiting for audio" : "Waiting for text";
  }

  #conclude(state, playedMs = Infinity) {
    this.over = true;
    clearInterval(this.#timer);
    this.#player.stop();
    this.#mouth.follow();
    this.#segments.follow();
    this.#transcript.cut(playedMs);
    $("#state").textContent = state;
    $("#stop").disabled = true;
    this.#offerDownload();
  }

  #offerDownload() {
    $("#download").disabled = this.#firstAudioMs === undefined;
  }
}
