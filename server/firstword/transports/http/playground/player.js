// Plays one utterance's 16-bit audio as it arrives, and knows how much of it has been heard.

export const RATE = 24000;
const START_SECONDS = 0.02; // A start too close to the audio clock would lose its first samples.

let context;

export class Player {
  #output;
  #runs = []; // Stretches of the audio clock with no gap in them.
  #chunks = [];

  // Call it from a tap or a key press, or the browser keeps the sound off.
  constructor() {
    context ??= new AudioContext({ sampleRate: RATE });
    context.resume();
    this.#output = new GainNode(context);
    this.#output.connect(context.destination);
  }

  // The audio must be at the context's own rate, or the joins would click.
  add(base64) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const samples = Float32Array.from(new Int16Array(bytes.buffer), (sample) => sample / 32768);
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
    buffer.copyToChannel(samples, 0);
    this.#chunks.push(bytes);

    if (!(this.#runs.at(-1)?.end > context.currentTime * RATE)) {
      const start = Math.ceil((context.currentTime + START_SECONDS) * RATE);
      this.#runs.push({ start, end: start });
    }
    const run = this.#runs.at(-1);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(this.#output);
    source.start(run.end / RATE);
    run.end += samples.length;
  }

  // Gaps do not count.
  get playedMs() {
    const now = this.#heardSample;
    const played = this.#runs.map(({ start, end }) => Math.max(0, Math.min(now, end) - start));
    return (played.reduce((sum, samples) => sum + samples, 0) * 1000) / RATE;
  }

  get idle() {
    return !(this.#runs.at(-1)?.end > this.#heardSample);
  }

  // The browser has no speaker, or has not yet allowed sound.
  get blocked() {
    return context.state !== "running";
  }

  get #heardSample() {
    return (context.currentTime - (context.outputLatency ?? 0)) * RATE;
  }

  stop() {
    this.#output.disconnect();
  }

  // All the audio that has arrived, as a file.
  wav() {
    const data = new Blob(this.#chunks);
    const format = [Uint32Array.of(16), Uint16Array.of(1, 1), Uint32Array.of(RATE, 2 * RATE), Uint16Array.of(2, 16)];
    const parts = ["RIFF", Uint32Array.of(36 + data.size), "WAVEfmt ", ...format, "data", Uint32Array.of(data.size)];
    return new Blob([...parts, data], { type: "audio/wav" });
  }
}
