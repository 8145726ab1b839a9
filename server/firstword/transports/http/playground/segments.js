// Each segment's text beside its spoken form, with what was skipped and any tag that was not obeyed.
import { $, centre, element } from "./dom.js";

export class Segments {
  #list = $("#segments");
  #text;
  #rows = []; // In the order of the text.
  #lit;

  constructor(codePoints) {
    this.#text = codePoints;
    this.#list.replaceChildren();
  }

  add(segment) {
    if (!segment.spoken_form.trim()) return;
    const row = this.#row(segment, `${(segment.start_ms / 1000).toFixed(2)} s`, segment.spoken_form);
    row.title = `${segment.voice}, ${segment.language}`;
    this.#list.append(row);
    this.#rows.push({ ...segment, row });
  }

  addNotices({ skipped, tag_problems }) {
    for (const [label, notices] of [["Skipped", skipped], ["Tag", tag_problems]]) {
      for (const notice of notices) {
        const next = this.#rows.find(({ text_start }) => text_start > notice.text_start);
        const row = this.#row(notice, label, notice.reason);
        row.className = "notice";
        this.#list.insertBefore(row, next?.row ?? null);
      }
    }
  }

  // With no position, nothing is lit.
  follow(playedMs) {
    const row = this.#rows.findLast(({ start_ms }) => start_ms < playedMs)?.row;
    if (row === this.#lit) return;
    this.#lit?.classList.remove("now");
    this.#lit = row;
    row?.classList.add("now");
    if (row) centre(this.#list, row);
  }

  #row({ text_start, text_end }, label, reading) {
    const row = element("li");
    const written = element("span", this.#text.slice(text_start, text_end).join("").trim(), "written");
    const spoken = element("span", reading, "spoken");
    written.dir = spoken.dir = "auto";
    row.append(element("small", label), written, spoken);
    return row;
  }
}
