// The text as it was sent, with the word being heard lit, and then what was heard of it.
import { $, centre, element } from "./dom.js";

export class Transcript {
  #box = $("#words");
  #text;
  #words = [];
  #tail = element("span"); // What has been sent and has no times yet.
  #shown = 0; // Where the tail starts.
  #reached = 0; // How many words have begun to play.
  #skipped = [];
  #heardEnd;

  constructor(codePoints) {
    this.#text = codePoints;
    this.#tail.append("");
    this.#box.replaceChildren(this.#tail);
    this.#box.scrollTop = 0;
    $("#heard").textContent = "";
  }

  append(delta) {
    this.#tail.firstChild.appendData(delta);
  }

  add({ words }) {
    for (const word of words) {
      const [gap, own] = [word.text_start, word.text_end].map((end) => this.#takeFromTail(end));
      const span = element("span", own);
      this.#tail.before(gap, span);
      this.#words.push({ ...word, span });
    }
  }

  follow(playedMs) {
    const before = this.#reached;
    while (this.#words[this.#reached]?.start_ms < playedMs) {
      this.#words[this.#reached - 1]?.span.classList.remove("now");
      this.#words[this.#reached++].span.className = "said now";
    }
    if (this.#reached > before) centre(this.#box, this.#words[this.#reached - 1].span);
  }

  // The ranges come with `ended`, which may be before or after the cut.
  markSkipped(ranges) {
    this.#skipped = ranges;
    if (this.#heardEnd !== undefined) this.#showCut();
  }

  // Synthesis outruns playback, so the page applies the contract's rule for heard text itself.
  cut(playedMs) {
    const last = this.#words.findLast((word) => playedMs && (word.start_ms + word.end_ms) / 2 <= playedMs);
    this.#heardEnd = playedMs === Infinity ? this.#text.length : (last?.text_end ?? 0);
    this.#showCut();
    $("#heard").textContent = this.#slice(0, this.#heardEnd);
    $("#heard").scrollTop = $("#heard").scrollHeight;
  }

  #showCut() {
    const said = this.#marked(0, this.#heardEnd, "said");
    const unheard = this.#marked(this.#heardEnd, this.#text.length, "unheard");
    this.#box.replaceChildren(said, unheard);
    centre(this.#box, unheard);
  }

  #marked(start, end, className) {
    const span = element("span", "", className);
    for (const { text_start, text_end, reason } of this.#skipped) {
      const [from, to] = [Math.max(start, text_start), Math.min(end, text_end)];
      if (from >= to) continue;
      const mark = Object.assign(element("mark", this.#slice(from, to)), { title: reason });
      span.append(this.#slice(start, from), mark);
      start = to;
    }
    span.append(this.#slice(start, end));
    return span;
  }

  #takeFromTail(end) {
    const piece = this.#slice(this.#shown, end);
    this.#shown = Math.max(this.#shown, end);
    this.#tail.firstChild.deleteData(0, piece.length);
    return piece;
  }

  #slice(start, end) {
    return this.#text.slice(start, end).join("");
  }
}
