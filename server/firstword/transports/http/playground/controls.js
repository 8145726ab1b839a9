// The choice of voice and its settings.
import { $ } from "./dom.js";

const SLIDERS = {
  speed: (value) => `${value.toFixed(2)}×`,
  pitch: (value) => `${value > 0 ? "+" : ""}${value} semitones`,
  rate: (value) => `${value} tokens a second`,
};

let voices = [];

const chosenVoice = () => voices.find(({ name }) => name === $("#voice").value);
const honours = (control) => chosenVoice()?.controls.includes(control) ?? false;

// Leaves a list alone unless it has changed, since it may be open, and keeps its choice.
function fill(select, names, labels = names) {
  const { value, options } = select;
  if (String(Array.from(options, (option) => option.value)) === String(names)) return;
  select.replaceChildren(...names.map((name, index) => new Option(labels[index], name, false, name === value)));
}

export function showControls(listed = voices) {
  voices = listed;
  fill($("#voice"), voices.map(({ name }) => name));
  const speakers = chosenVoice()?.speakers ?? [];
  fill($("#speaker"), ["", ...speakers], ["The voice’s own", ...speakers]);
  $("#speaker").parentElement.hidden = !speakers.length;
  $("#speed").disabled = !honours("speed");
  $("#pitch").disabled = !honours("pitch");
  $("#rate").disabled = $("#pace").value !== "tokens";
  for (const [name, describe] of Object.entries(SLIDERS)) {
    $(`output[for=${name}]`).value = describe($(`#${name}`).valueAsNumber);
  }
}

// The fields of `Start`. One at its default is left out, so that a preset's own applies.
export function settings() {
  const moved = ({ disabled, valueAsNumber, defaultValue }) =>
    disabled || valueAsNumber === Number(defaultValue) ? "" : valueAsNumber;
  const fields = {
    voice: $("#voice").value,
    speaker: $("#speaker").value,
    speed: moved($("#speed")),
    pitch_semitones: moved($("#pitch")),
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== ""));
}

export const hasPhonemeTimes = () => honours("phoneme_times");
