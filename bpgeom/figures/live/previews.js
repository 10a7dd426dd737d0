// Frames that Python drew ahead for the control that the reader points at, so that its next input
// shows with no wait for the kernel. Python still answers every input. See inputs.py.

const REACH = 10; // notches drawn ahead on either side of a slider's handle

class Previews {
  #views = new Map();
  #source;
  #likely = () => [];

  // `likely` lists the values that this source may give next, the likeliest first.
  aim(source, likely = () => []) {
    if (source !== this.#source) this.clear();
    [this.#source, this.#likely] = [source, likely];
  }

  aimedAt(source) {
    return source === this.#source;
  }

  missing() {
    const inputs = this.#likely().map((value) => [this.#source, value]);
    return inputs.filter((input) => !this.#views.has(JSON.stringify(input)));
  }

  add(input, view) {
    if (this.aimedAt(input[0])) this.#views.set(JSON.stringify(input), view);
  }

  get(input) {
    return this.#views.get(JSON.stringify(input));
  }

  clear() {
    this.#views.clear();
  }
}

// The notches within reach of this one, nearest first. It is among them, for the way back.
function notchesAround(notch, count) {
  const steps = Array.from({ length: REACH }, (_, n) => [notch + n + 1, notch - n - 1]);
  return [...steps[0], notch, ...steps.slice(1).flat()].filter((n) => n >= 0 && n < count);
}

