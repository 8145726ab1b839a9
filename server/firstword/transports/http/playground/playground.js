// Text goes into the page only as text nodes. Offsets from the server count code points.
import { Player } from "./player.js";

const RATE = 24000;
const MAX_LEAD_MS = 10000; // Bounds the audio that the page holds.
const TOKEN = /\s*(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}]{1,8}|\d{1,3}|\S)|\s+/gu;

const $ = (selector) => document.querySelector(selector);
const span = (textContent, className = "") =>
  Object.assign(document.createElement("span"), { textContent, className });
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

let voices = [];
let context;
let reply;
let typed = ""; // The text box's content when some of it was last sent.

// One utterance, on a WebSocket of its own.
class Reply {
  #socket;
  #player = new Player(context);
  #text = []; // The code points sent so far.
  #words = [];
  #tail = document.createTextNode(""); // What has been sent and has no times yet.
  #shown = 0;
  #reached = 0; // How many words have begun to play.
  #firstTokenAt;
  #firstAudioMs;
  #ended;
  #timer;
  over = false;
  live = false; // Its text is being typed.

  constructor() {
    const url = new URL("v1/synthesize", location.href.replace(/^http/, "ws"));
    this.#socket = new WebSocket(url, ["firstword.v1", ...tokenProtocols()]);
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = ({ reason }) => {
      if (!this.#ended && !this.over) this.#fail(reason || "The connection failed or was refused.");
    };
    this.ready = new Promise((resolve) => (this.#socket.onopen = resolve)).then(() => {
      const choice = { voice: $("#voice").value, speaker: $("#speaker").value };
      this.send({ start: { ...choice, format: { sample_rate_hz: RATE }, max_lead_ms: MAX_LEAD_MS } });
    });
    this.#timer = setInterval(() => this.#follow(), 20);
    $("#words").replaceChildren(this.#tail);
    $("#heard").textContent = $("#problem").textContent = "";
    $("#state").textContent = "Speaking";
    $("#stop").disabled = false;
    showTiming();
  }

  send(action) {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify({ utterance_id: "reply", ...action }));
  }

  push(delta) {
    if (this.over || !delta) return;
    this.#firstTokenAt ??= performance.now();
    for (const character of delta) this.#text.push(character);
    this.#tail.appendData(delta);
    this.send({ text: delta.toWellFormed() });
  }

  bargeIn() {
    if (this.over) return;
    const played = Math.round(this.#player.playedMs);
    this.#conclude(`Stopped after ${(played / 1000).toFixed(2)} s`, played);
    if (this.#ended || this.#socket.readyState !== WebSocket.OPEN) this.close();
    else this.send({ cancel: { played_ms: played } });
  }

  close() {
    this.#socket.onmessage = null;
    this.#socket.close();
  }

  #receive({ segment, audio, ended }) {
    if (ended) {
      this.#ended = ended;
      if (this.#firstAudioMs) showTiming(this.#firstAudioMs, ended);
      if (ended.error_message) $("#problem").textContent = ended.error_message;
      this.close();
    } else if (audio && !this.over) {
      this.#player.add(audio);
      this.#firstAudioMs ??= performance.now() - this.#firstTokenAt;
      $("#total").value = this.#firstAudioMs.toFixed(0);
    } else if (segment && !this.over) {
      segment.words.forEach((word) => this.#addWord(word));
    }
  }

  #addWord(word) {
    const [gap, own] = [word.text_start, word.text_end].map((end) => {
      const piece = this.#text.slice(this.#shown, end).join("");
      this.#shown = Math.max(this.#shown, end);
      return piece;
    });
    const element = span(own);
    this.#tail.before(gap, element);
    this.#tail.deleteData(0, gap.length + own.length);
    this.#words.push({ ...word, element });
  }

  #follow() {
    const played = this.#player.playedMs;
    while (this.#words[this.#reached]?.start_ms < played) {
      this.#words[this.#reached - 1]?.element.classList.remove("now");
      this.#words[this.#reached++].element.className = "said now";
    }
    if (!this.#ended || !this.#player.idle) return;
    if (this.#ended.error_message) this.#conclude("Failed", played);
    else this.#conclude(this.#ended.audio_ms ? "Finished" : "Nothing to say");
  }

  #fail(message) {
    $("#problem").textContent = message;
    this.#conclude("Failed", this.#player.playedMs);
  }

  // Synthesis outruns playback, so the page applies the contract's rule for heard text itself.
  #conclude(state, played = Infinity) {
    this.over = true;
    clearInterval(this.#timer);
    this.#player.stop();
    const heard = this.#words.filter((word) => played && (word.start_ms + word.end_ms) / 2 <= played);
    const end = played === Infinity ? this.#text.length : (heard.at(-1)?.text_end ?? 0);
    const [said, unheard] = [this.#text.slice(0, end).join(""), this.#text.slice(end).join("")];
    $("#words").replaceChildren(span(said, "said"), span(unheard, "unheard"));
    $("#heard").textContent = said;
    $("#state").textContent = state;
    $("#stop").disabled = true;
  }
}

function showTiming(total, ended) {
  const parts = ended && { ...ended, delivery_ms: Math.max(0, total - ended.first_audio_ms) };
  $("#total").value = total?.toFixed(0) ?? "–";
  let elapsed = 0;
  for (const row of $("#waterfall").children) {
    const ms = parts?.[row.dataset.part] ?? 0;
    const percent = (value) => `${parts ? (100 * value) / total : 0}%`;
    Object.assign(row.querySelector("i").style, { marginLeft: percent(elapsed), width: percent(ms) });
    row.querySelector("output").value = parts ? `${ms.toFixed(1)} ms` : "";
    elapsed += ms;
  }
}

function begin() {
  context ??= new AudioContext({ sampleRate: RATE });
  context.resume();
  reply?.bargeIn();
  reply?.close();
  return (reply = new Reply());
}

async function speak() {
  const [pace, text] = [$("#pace").value, $("#text").value];
  if (reply?.live && !reply.over) return sendTyped(text, true);
  typed = text;
  const current = begin();
  await current.ready;
  const tokens = Number(pace) ? (text.match(TOKEN) ?? []) : [text];
  const start = performance.now();
  for (const [index, token] of tokens.entries()) {
    if (index) await sleep(start + (index * 1000) / pace - performance.now());
    if (current.over) return;
    current.push(token);
  }
  current.send({ finish: {} });
}

// A word is sent once a space or a mark follows it, so that a typo can still be put right.
function type({ isComposing }) {
  if ($("#pace").value !== "typing" || isComposing) return;
  sendTyped($("#text").value.match(/^.*[\s\p{P}]/su)?.[0] ?? "", false);
}

// Speech cannot be taken back, so after an edit it goes on from where the text differs.
async function sendTyped(text, last) {
  let same = 0;
  while (same < text.length && text[same] === typed[same]) same++;
  typed = text;
  if (same === text.length && !last) return;
  const current = reply?.live && !reply.over ? reply : begin();
  current.live = !last;
  await current.ready;
  current.push(text.slice(same));
  if (last) current.send({ finish: {} });
}

// A browser lets a WebSocket set no header but this one, and a URL would end up in logs.
function tokenProtocols() {
  const bytes = new TextEncoder().encode($("#token").value.trim());
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex ? [`bearer.${hex}`] : [];
}

async function loadVoices() {
  const token = $("#token").value.trim();
  try {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch("v1/audio/voices", { headers });
    const body = await response.json();
    if (response.status === 503) setTimeout(loadVoices, 1000);
    if (response.status === 401) throw new Error("Enter this server’s token above.");
    if (!response.ok) throw new Error(body.error.message);
    voices = body.voices;
    $("#problem").textContent = "";
  } catch (error) {
    voices = [];
    $("#problem").textContent = error.message;
  }
  $("#voice").replaceChildren(...voices.map(({ name }) => new Option(name, name)));
  $("#speak").disabled = !voices.length;
  showSpeakers();
}

function showSpeakers() {
  const speakers = voices[$("#voice").selectedIndex]?.speakers ?? [];
  $("#speaker").replaceChildren(...speakers.map((name) => new Option(name, name)));
  $("#speaker").parentElement.hidden = !speakers.length;
}

$("#speak").onclick = speak;
$("#stop").onclick = () => reply?.bargeIn();
$("#text").oninput = type;
$("#text").addEventListener("compositionend", type);
$("#voice").onchange = showSpeakers;
$("#token").onchange = loadVoices;
document.onkeydown = (event) => {
  if (event.key === "Escape") reply?.bargeIn();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("#speak").click();
};
loadVoices();
