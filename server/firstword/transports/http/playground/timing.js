// The time to first audio as the page saw it, split into the parts that the server reports.
import { $ } from "./dom.js";

// With no arguments, it clears them.
export function showTiming(totalMs, server) {
  const parts = server && { ...server, delivery_ms: Math.max(0, totalMs - server.first_audio_ms) };
  const percent = (ms) => `${parts ? (100 * ms) / totalMs : 0}%`;
  $("#total").value = totalMs?.toFixed(0) ?? "–";
  let elapsed = 0;
  for (const row of $("#waterfall").children) {
    const ms = parts?.[row.dataset.part] ?? 0;
    Object.assign(row.querySelector("i").style, { marginLeft: percent(elapsed), width: percent(ms) });
    row.querySelector("output").value = parts ? `${ms.toFixed(1)} ms` : "";
    elapsed += ms;
  }
}
