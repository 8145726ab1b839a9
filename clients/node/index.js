// A small Firstword client: deltas in, audio out. Its stubs are generated from the proto on load.
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const PROTO = fileURLToPath(new URL("../../protos/firstword/v1/speech.proto", import.meta.url));
const definition = loadSync(PROTO, { defaults: true, enums: String, longs: String, oneofs: true });
const { SpeechService } = grpc.loadPackageDefinition(definition).firstword.v1;

const CHANNEL_OPTIONS = {
  "grpc.keepalive_time_ms": 20_000,
  "grpc.keepalive_timeout_ms": 10_000,
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 500,
};
const ENDS_INSIDE_A_CHARACTER = /[\uD800-\uDBFF]$/;

export class Client {
  #stub;
  #metadata = new grpc.Metadata();

  constructor(address = "127.0.0.1:50051", { token = process.env.FIRSTWORD_TOKEN, credentials } = {}) {
    credentials ??= grpc.credentials.createInsecure();
    this.#stub = new SpeechService(address, credentials, CHANNEL_OPTIONS);
    if (token) this.#metadata.set("authorization", `Bearer ${token.trim()}`);
  }

  /** Speaks a string, or an iterable or async iterable of deltas. `start` is the proto's Start. */
  speak(text, start = {}) {
    const deltas = typeof text === "string" ? [text] : text;
    return new Utterance(this.#stub.Synthesize(this.#metadata), deltas, start);
  }

  voices() {
    return new Promise((resolve, reject) => {
      this.#stub.ListVoices({}, this.#metadata, (error, response) =>
        error ? reject(error) : resolve(response.voices),
      );
    });
  }

  close() {
    this.#stub.close();
  }
}

/** Iterate over it for Buffers of audio. Leaving the loop early cancels it. */
class Utterance {
  text = "";
  format; // Known from the first audio on.
  // The timeline so far. Phonemes come only with `phonemeTimes: true`.
  segments = [];
  words = [];
  phonemes = [];
  marks = [];
  ended;
  #call;
  #cancelled = false;
  #error;

  constructor(call, deltas, start) {
    this.#call = call;
    call.on("error", (error) => this.#cancelled || (this.#error ??= error));
    this.#send({ start });
    this.#feed(deltas).catch((error) => {
      this.#error ??= error;
      this.cancel();
    });
  }

  async *[Symbol.asyncIterator]() {
    try {
      for await (const response of this.#call) {
        if (this.#cancelled) break;
        if (response.event === "audio") yield response.audio;
        else if (response.event === "started") this.format = response.started.format;
        else if (response.event === "segment") this.#note(response.segment);
        else if (response.event === "ended") this.#end(response.ended);
      }
    } catch (error) {
      if (!this.#cancelled) throw error;
    } finally {
      this.cancel();
    }
    if (this.#error) throw this.#error;
  }

  /** Stops the server's work. No more audio is yielded. */
  cancel() {
    this.#cancelled = true;
    this.#call.cancel();
  }

  /** The text up to the last word that is at least half played at this position. */
  heardText(playedMs) {
    const { reason, audioMs } = this.ended ?? {};
    if (reason === "END_REASON_COMPLETED" && playedMs >= audioMs) return this.text;
    const last = this.words.findLast((word) => word.startMs + word.endMs <= 2 * playedMs);
    // Offsets count code points, and JavaScript's indices do not.
    return [...this.text].slice(0, last?.textEnd ?? 0).join("");
  }

  #note(segment) {
    this.segments.push(segment);
    this.words.push(...segment.words);
    this.phonemes.push(...segment.phonemes);
    this.marks.push(...segment.marks);
  }

  #end(ended) {
    this.ended = ended;
    this.#call.end();
    if (ended.reason === "END_REASON_FAILED") {
      this.#error ??= Object.assign(new Error(ended.errorMessage), { code: ended.errorCode });
    }
  }

  async #feed(deltas) {
    let held = "";
    for await (const delta of deltas) {
      if (this.#cancelled || this.ended) return;
      const text = held + (delta ?? "");
      held = ENDS_INSIDE_A_CHARACTER.exec(text)?.[0] ?? "";
      const whole = text.slice(0, text.length - held.length).toWellFormed();
      this.text += whole;
      this.#send({ text: whole });
    }
    this.#send({ finish: {} });
  }

  #send(action) {
    if (!this.#cancelled && !this.ended) this.#call.write({ utteranceId: "1", ...action });
  }
}
