// An AudioWorklet. Posts the microphone in chunks of 20 ms: "PCM ", the rate, and int16 samples.

const FRAMES = Math.round(sampleRate * 0.02);

registerProcessor("capture", class extends AudioWorkletProcessor {
  chunk = new DataView(new ArrayBuffer(8 + 2 * FRAMES));
  filled = 0;

  constructor() {
    super();
    [..."PCM "].forEach((letter, i) => this.chunk.setUint8(i, letter.charCodeAt(0)));
    this.chunk.setUint32(4, sampleRate, true);
  }

  process([[samples = []]]) {
    for (const sample of samples) {
      this.chunk.setInt16(8 + 2 * this.filled, Math.max(-1, Math.min(1, sample)) * 32767, true);
      this.filled = (this.filled + 1) % FRAMES;
      if (!this.filled) this.port.postMessage(this.chunk.buffer); // as a copy
    }
    return true;
  }
});
