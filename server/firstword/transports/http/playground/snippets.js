// The page's call, as code. The text is quoted for each language, and the token is never included.

const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// JSON's strings and numbers are Python's too.
const pythonArguments = (settings) =>
  Object.entries(settings).map(([name, value]) => `, ${name}=${JSON.stringify(value)}`).join("");

export const SNIPPETS = {
  python: ({ text, settings, hasToken }) => `${hasToken ? "import os\n" : ""}import wave

from firstword_client import Client

address = "${location.hostname}:50051"  # The server's --listen.
text = ${JSON.stringify(text)}

with Client(address${hasToken ? ', token=os.environ["FIRSTWORD_TOKEN"]' : ""}) as client:
    utterance = client.speak(text${pythonArguments(settings)})  # Or pass an LLM's deltas.
    pcm = b"".join(utterance)

with wave.open("reply.wav", "wb") as file:
    file.setparams((1, 2, utterance.format.sample_rate_hz, 0, "NONE", ""))
    file.writeframes(pcm)`,

  curl: ({ text, settings, hasToken }) =>
    [
      `curl --fail ${shellQuoted(new URL("v1/audio/speech", location.href).href)} -o reply.wav`,
      ...(hasToken ? ['-H "Authorization: Bearer $FIRSTWORD_TOKEN"'] : []),
      "-H 'Content-Type: application/json'",
      `-d ${shellQuoted(JSON.stringify({ input: text, ...settings, response_format: "wav", stream: false }))}`,
    ].join(" \\\n  "),
};
