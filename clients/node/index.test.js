// Needs a running server: SERVER_ADDRESS, or the default address.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Client } from "./index.js";

const client = new Client(process.env.SERVER_ADDRESS);
after(() => client.close());

async function read(utterance) {
  const chunks = [];
  for await (const audio of utterance) chunks.push(audio);
  return Buffer.concat(chunks);
}

test("audio starts before the text ends", async () => {
  let resume;
  const heard = new Promise((resolve) => (resume = resolve));
  async function* deltas() {
    yield "Sure, it";
    await heard;
    yield " is.";
  }
  const utterance = client.speak(deltas(), { format: { sampleRateHz: 16_000 } });
  let bytes = 0;
  for await (const audio of utterance) {
    bytes += audio.length;
    resume();
  }
  assert.equal(utterance.format.sampleRateHz, 16_000);
  assert.equal(utterance.ended.heardText, "Sure, it is.");
  assert.ok(Math.abs(bytes / 32 - utterance.ended.audioMs) <= 1);
});

test("heard text is right though a delta ends inside an emoji", async () => {
  const text = "Good 😀😀 news for you.";
  const utterance = client.speak(text.split(""));
  await read(utterance);
  const news = utterance.words.find((word) => word.text === "news");
  assert.equal(utterance.heardText(news.endMs), "Good 😀😀 news");
  assert.equal(utterance.heardText(utterance.ended.audioMs), utterance.ended.heardText);
  assert.equal(utterance.ended.heardText, text);
});

test("the timeline has phonemes and marks, and the end says what was skipped", async () => {
  const utterance = client.speak('Мир means <mark name="m"/>peace.', { phonemeTimes: true });
  await read(utterance);
  const peace = utterance.words.at(-1);
  assert.deepEqual(utterance.marks.map((mark) => mark.name), ["m"]);
  assert.ok(Math.abs(utterance.marks[0].atMs - peace.startMs) < 100);
  const closures = utterance.phonemes.filter((phoneme) => phoneme.viseme === "PP");
  assert.deepEqual(closures.map((phoneme) => phoneme.symbol), ["m", "p"]);
  assert.equal(utterance.segments[0].voice, (await client.voices())[0].name);
  assert.deepEqual(utterance.ended.skipped.map((range) => range.textEnd), [3]);
});

test("no audio follows a cancel", async () => {
  const utterance = client.speak("This goes on and on. ".repeat(50));
  let chunks = 0;
  for await (const _ of utterance) {
    chunks += 1;
    await new Promise((resolve) => setTimeout(resolve, 100));
    utterance.cancel();
  }
  assert.equal(chunks, 1);
});

test("a failing source stops the utterance with its error", async () => {
  function* broken() {
    yield "Hello";
    throw new Error("the model went away");
  }
  await assert.rejects(read(client.speak(broken())), /model went away/);
});

test("a bad request is an error with its code, and voices are listed", async () => {
  await assert.rejects(read(client.speak("Hi.", { voice: "nobody" })), { code: 5, message: /nobody/ });
  assert.ok((await client.voices())[0].sampleRateHz > 0);
});
