// "As I type". Speech cannot be taken back, so only whole words added at the end continue a reply.

// A word is whole once a space follows it, so that a typo can still be put right and "3.5" is one
// word. Chinese and Japanese have no spaces, and their own punctuation.
const WHOLE_WORDS = /^.*[\s、。，！？；：]/su;

const wholeWords = (text) => text.match(WHOLE_WORDS)?.[0] ?? "";

export class Typing {
  #begin;
  #reply;
  #settled = ""; // The start of the text box that is not to be spoken again.

  constructor(begin) {
    this.#begin = begin;
  }

  // Ends the reply, if any, and takes this text as already there.
  reset(text) {
    this.#reply?.finish();
    this.#reply = undefined;
    this.#settled = text;
  }

  edit(text) {
    if (text.startsWith(this.#settled)) {
      const words = wholeWords(text.slice(this.#settled.length));
      this.#push(words);
    } else {
      // A fresh reply starts at the next word that is completed at the end.
      this.#reply?.bargeIn();
      this.reset(wholeWords(text));
    }
  }

  // Speaks the last word too. False if no reply is being typed.
  finish(text) {
    if (!this.#open) return false;
    this.#push(text.slice(this.#settled.length));
    this.reset(text);
    return true;
  }

  get #open() {
    return this.#reply && !this.#reply.over;
  }

  #push(words) {
    // Letters added to a word that was already there make a new word, which is spoken whole.
    const stem = this.#settled.slice(wholeWords(this.#settled).length);
    this.#settled += words;
    if (!this.#open && words.trim()) this.#reply = this.#begin();
    this.#reply?.push(/^\S/.test(words) ? stem + words : words);
  }
}
