// A mouth that takes the shape of the viseme being heard.
import { $ } from "./dom.js";

// In the drawing's units: half the width, how far each lip is from the middle, and the tongue's lift.
const SHAPES = {
  sil: [22, -3, 5, 0],
  PP: [19, 0, 0, 0],
  FF: [21, 6, 0, 0],
  TH: [21, 6, 8, 16],
  DD: [22, 6, 10, 12],
  kk: [22, 6, 13, 4],
  CH: [16, 8, 10, 0],
  SS: [25, 5, 5, 0],
  nn: [22, 5, 8, 13],
  RR: [15, 6, 9, 7],
  aa: [22, 11, 26, 0],
  E: [26, 8, 16, 3],
  ih: [27, 6, 10, 5],
  oh: [14, 13, 20, 0],
  ou: [9, 8, 10, 0],
};
const EASING = 0.55; // Of the way to the shape, at each step.

export class Mouth {
  #phonemes = [];
  #next = 0;
  #shape = SHAPES.sil;

  add({ phonemes }) {
    this.#phonemes.push(...phonemes);
  }

  // With no position, it closes.
  follow(playedMs) {
    while (this.#phonemes[this.#next]?.end_ms <= playedMs) this.#next++;
    const phoneme = this.#phonemes[this.#next];
    const viseme = phoneme?.start_ms <= playedMs ? phoneme.viseme : "sil";
    const easing = playedMs === undefined ? 1 : EASING;
    this.#shape = this.#shape.map((value, index) => value + easing * (SHAPES[viseme][index] - value));
    const [width, upper, lower, tongue] = this.#shape;
    const lip = (from, height) => `C${from * 0.8} ${height * 1.33} ${-from * 0.8} ${height * 1.33} ${-from} 0`;
    $("#lips").setAttribute("d", `M${-width} 0${lip(-width, -upper)}${lip(width, lower)}Z`);
    $("#teeth").setAttribute("y", -upper - 5);
    $("#tongue").setAttribute("cy", 20 + lower / 3 - tongue);
    $("#viseme").textContent = viseme;
  }
}
