// Sends the webcam to the robot, which watches the page that last said "film".

const SIDE = 640; // px at most
const PERIOD = 1000 / 15; // ms
const MAX_BYTES = 250_000;
const WANTED = { video: { width: { ideal: SIDE }, height: { ideal: 480 }, facingMode: "user" } };
const FAULTS = {
  NotAllowedError: "The camera is blocked. Allow it in the address bar, and try again.",
  NotFoundError: "No camera was found. Connect one, and try again.",
  NotReadableError: "The camera cannot be opened. Another program may be using it.",
};

export class Camera {
  #button; #video; #notify; #send;
  #canvas = document.createElement("canvas");
  #attempt = null; // stands for one spell of being on, from the click
  #timer = null;
  #encoding = false;

  constructor(button, video, notify, send) {
    [this.#button, this.#video, this.#notify, this.#send] = [button, video, notify, send];
    button.onclick = () => (this.#attempt ? this.stop() : this.#start());
  }

  // Told on each connection whether seeing the user is the browser's job.
  offer(offered) {
    this.#button.hidden = !offered;
    if (!offered && this.#attempt) this.stop();
    if (this.#timer) this.#send("film");
  }

  stop(reason = "") {
    clearInterval(this.#timer);
    this.#video.srcObject?.getTracks().forEach((track) => track.stop());
    this.#video.srcObject = this.#attempt = null;
    if (this.#timer) this.#send("cover");
    this.#timer = null;
    this.#show();
    if (reason) this.#notify(reason);
  }

  async #start() {
    const attempt = (this.#attempt = Symbol());
    this.#show();
    try {
      const stream = await navigator.mediaDevices.getUserMedia(WANTED);
      const [track] = stream.getTracks();
      if (attempt !== this.#attempt) return track.stop();
      track.onended = () => this.stop("The camera was unplugged or blocked.");
      this.#video.srcObject = stream;
      this.#timer = setInterval(() => this.#shoot(), PERIOD);
      this.#send("film");
      this.#show();
    } catch (error) {
      if (attempt === this.#attempt) this.stop(FAULTS[error.name] ?? `The camera failed: ${error.message}`);
    }
  }

  async #shoot() {
    const { videoWidth, videoHeight, readyState } = this.#video;
    if (this.#encoding || readyState < HTMLMediaElement.HAVE_CURRENT_DATA) return;
    const [canvas, scale] = [this.#canvas, Math.min(1, SIDE / Math.max(videoWidth, videoHeight))];
    [canvas.width, canvas.height] = [videoWidth, videoHeight].map((side) => Math.round(side * scale));
    canvas.getContext("2d").drawImage(this.#video, 0, 0, canvas.width, canvas.height);
    this.#encoding = true;
    try {
      const jpeg = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.8));
      const message = await new Blob(["JPEG", jpeg]).arrayBuffer();
      if (jpeg && this.#timer && message.byteLength < MAX_BYTES) this.#send(message);
    } finally {
      this.#encoding = false;
    }
  }

  #show() {
    this.#button.setAttribute("aria-pressed", Boolean(this.#timer));
    this.#button.setAttribute("aria-busy", Boolean(this.#attempt && !this.#timer));
  }
}
