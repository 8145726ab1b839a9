// Sends a finished text as an LLM would write it.

const TOKEN = /\s*(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}]{1,8}|\d{1,3}|\S)|\s+/gu;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function sendAsTokens(reply, text, tokensPerSecond) {
  await reply.opened;
  const start = performance.now();
  for (const [index, token] of (text.match(TOKEN) ?? []).entries()) {
    const early = start + (index * 1000) / tokensPerSecond - performance.now();
    if (early > 0) await sleep(early);
    if (reply.over) return;
    reply.push(token);
  }
  reply.finish();
}
