// Plays one utterance's 16-bit audio as it arrives, and knows how much of it has been heard.

const START_SECONDS = 0.02; // A start too close to the audio clock would lose its first samples.

export class Player {
  #context;
  #output;
  #runs = []; // Stretches of the audio clock with no gap in them.

  constructor(context) {
    this.#context = context;
    this.#output = new GainNode(context);
    this.#output.connect(context.destination);
  }

  // The audio must be at the context's own rate, or the joins would click.
  add(base64) {
    const { sampleRate, currentTime } = this.#context;
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const samples = Float32Array.from(new Int16Array(bytes.buffer), (sample) => sample / 32768);
    const buffer = new AudioBuffer({ length: samples.length, sampleRate });
    buffer.copyToChannel(samples, 0);

    if (!(this.#runs.at(-1)?.end > currentTime * sampleRate)) {
      const start = Math.ceil((currentTime + START_SECONDS) * sampleRate);
      this.#runs.push({ start, end: start });
    }
    const run = this.#runs.at(-1);
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#output);
    source.start(run.end / sampleRate);
    run.end += samples.length;
  }

  // Gaps do not count.
  get playedMs() {
    const now = this.#heardSample;
    const played = this.#runs.map(({ start, end }) => Math.max(0, Math.min(now, end) - start));
    return (played.reduce((sum, samples) => sum + samples, 0) * 1000) / this.#context.sampleRate;
  }

  get idle() {
    return !(this.#runs.at(-1)?.end > this.#heardSample);
  }

  get #heardSample() {
    const { currentTime, outputLatency, sampleRate } = this.#context;
    return (currentTime - (outputLatency ?? 0)) * sampleRate;
  }

  stop() {
    this.#output.disconnect();
  }
}
