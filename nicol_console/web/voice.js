// Plays the robot's voice. Browsers allow sound only after a click or a key press.

export const context = new AudioContext();
const playing = new Set();
let busyUntil = 0;

export function play(rate, samples) {
  if (context.state !== "running") return; // It would all come out later, at once.
  const buffer = context.createBuffer(1, samples.length, rate);
  buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.onended = () => playing.delete(source);
  const start = Math.max(context.currentTime, busyUntil);
  source.start(start);
  busyUntil = start + buffer.duration;
  playing.add(source);
}

export function silence() {
  for (const source of playing) source.stop();
  playing.clear();
  busyUntil = 0;
}
