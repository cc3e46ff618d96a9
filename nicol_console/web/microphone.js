// Sends the microphone to the robot, which listens to the page that last said "listen".

// Noise suppression takes consonants with it, which recognition needs more than quiet.
const WANTED = { channelCount: 1, echoCancellation: true, noiseSuppression: false };
const FAULTS = {
  NotAllowedError: "The microphone is blocked. Allow it in the address bar, and try again.",
  NotFoundError: "No microphone was found. Connect one, and try again.",
  NotReadableError: "The microphone cannot be opened. Another program may be using it.",
};
const TAIL = 200; // ms of sound after the button's release, which tends to come early
const KEPT_OPEN = 30_000; // ms after it, so that the next press loses no word

export class Microphone {
  keepsLevels = false; // The robot tells a visitor from the room by loudness.
  #button; #notify; #context; #send;
  #capture = null; // a promise of the worklet's node, made once
  #attempt = null; // stands for one spell of being open, from the click
  #source = null;
  #offered = false;
  #handsFree = false;
  #held = false;
  #timer = null;

  constructor(button, notify, context, send) {
    [this.#button, this.#notify, this.#context, this.#send] = [button, notify, context, send];
    button.onclick = () => {
      if (this.#handsFree) return this.stop();
      this.#handsFree = true;
      this.#open();
    };
  }

  // Told on each connection whether listening is the browser's job, and whether without a button.
  offer(offered, handsFree) {
    this.#offered = offered;
    this.#button.hidden = !(offered && handsFree);
    if (!offered || (this.#handsFree && !handsFree)) this.stop();
    if (this.#source) this.#send("listen");
  }

  hold(held) {
    clearTimeout(this.#timer);
    if (held) {
      this.#held = true;
      this.#send("press");
      return this.#open();
    }
    this.#timer = setTimeout(() => {
      this.#held = false;
      this.#send("release");
      this.#timer = setTimeout(() => this.#handsFree || this.stop(), KEPT_OPEN);
    }, TAIL);
  }

  stop(reason = "") {
    this.#source?.mediaStream.getTracks().forEach((track) => track.stop());
    this.#source?.disconnect();
    this.#source = this.#attempt = null;
    this.#handsFree = false;
    this.#send("mute");
    this.#show();
    if (reason) this.#notify(reason);
  }

  async #open() {
    if (this.#attempt || !this.#offered) return this.#show();
    const attempt = (this.#attempt = Symbol());
    this.#show();
    try {
      this.#context.resume();
      const capture = await (this.#capture ??= this.#load());
      const audio = { ...WANTED, autoGainControl: !this.keepsLevels };
      const stream = await navigator.mediaDevices.getUserMedia({ audio });
      const [track] = stream.getTracks();
      if (attempt !== this.#attempt) return track.stop();
      track.onended = () => this.stop("The microphone was unplugged or blocked.");
      this.#source = this.#context.createMediaStreamSource(stream);
      this.#source.connect(capture);
      this.#send("listen");
      this.#show();
    } catch (error) {
      if (attempt === this.#attempt) this.stop(FAULTS[error.name] ?? `The microphone failed: ${error.message}`);
    }
  }

  async #load() {
    try {
      await this.#context.audioWorklet.addModule("/static/capture.js");
    } catch (error) {
      this.#capture = null;
      throw error;
    }
    const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    const capture = new AudioWorkletNode(this.#context, "capture", mono);
    capture.port.onmessage = ({ data }) => this.#source && (this.#handsFree || this.#held) && this.#send(data);
    return capture;
  }

  #show() {
    this.#button.setAttribute("aria-pressed", this.#handsFree && Boolean(this.#source));
    this.#button.setAttribute("aria-busy", this.#handsFree && !this.#source);
  }
}
