// Connects the page's buttons, keys and fields to the other modules.
import { hasPhonemeTimes, settings, showControls } from "./controls.js";
import { $, element, setText } from "./dom.js";
import { Mouth } from "./mouth.js";
import { Reply } from "./reply.js";
import { Server } from "./server.js";
import { SNIPPETS } from "./snippets.js";
import { sendAsTokens } from "./tokens.js";
import { Typing } from "./typing.js";

const TOKEN_PAUSE_MS = 300; // A token is tried once its typing pauses, and not at every key.

const text = $("#text");
const typing = new Typing(begin);
const server = new Server(() => {
  setText($("#connection"), server.problem);
  $("#token").ariaInvalid = String(server.hasToken && server.refused);
  showControls(server.voices);
  showCode();
});
let reply;
let tokenTimer;

function begin() {
  reply?.discard();
  return (reply = new Reply(server, { ...settings(), phoneme_times: hasPhonemeTimes() }));
}

function speak() {
  if (typing.finish(text.value)) return;
  typing.reset(text.value);
  const current = begin();
  if ($("#pace").value === "tokens") {
    sendAsTokens(current, text.value, $("#rate").valueAsNumber);
  } else {
    current.push(text.value);
    current.finish();
  }
  $("#stage").scrollIntoView({ block: "nearest" });
}

function type({ isComposing }) {
  if ($("#pace").value === "typing" && !isComposing) typing.edit(text.value);
  showCode();
}

function showCode() {
  const call = { text: text.value.toWellFormed(), settings: settings(), hasToken: server.hasToken };
  setText($("#code"), SNIPPETS[$("#language").value](call));
}

// A page that is not on HTTPS or localhost has no `navigator.clipboard`.
function copyCode() {
  getSelection().selectAllChildren($("#code"));
  if (!document.execCommand("copy")) return;
  getSelection().removeAllRanges();
  $("#copy").textContent = "Copied";
  setTimeout(() => ($("#copy").textContent = "Copy"), 1500);
}

function download() {
  const href = URL.createObjectURL(reply.wav());
  Object.assign(element("a"), { href, download: "reply.wav" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

$("#speak").onclick = speak;
$("#stop").onclick = () => reply?.bargeIn();
$("#download").onclick = download;
$("#copy").onclick = copyCode;
$("#language").onchange = showCode;
text.oninput = type;
text.addEventListener("compositionend", type);
$("#examples").onclick = ({ target }) => {
  if (!target.value) return;
  text.value = target.value;
  typing.reset(text.value);
  showCode();
  speak();
};
$("#controls").oninput = () => {
  typing.reset(text.value); // A reply keeps the settings that it began with.
  showControls();
  showCode();
};
$("#token").oninput = () => {
  server.token = $("#token").value.trim();
  clearTimeout(tokenTimer);
  tokenTimer = setTimeout(() => server.refresh(), TOKEN_PAUSE_MS);
};
document.onkeydown = (event) => {
  if (event.key === "Escape") reply?.bargeIn();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) speak();
};
window.onfocus = () => server.refresh();

new Mouth().follow();
typing.reset(text.value);
showControls();
server.refresh();
