// Shows the frames that Python drew, and passes the reader's input back. See player.py.

const QUIET_MS = 200; // how long the reader must pause before we ask for the other steps
const SLOW_MS = 150;
const ICONS = {
  back: "M4 3h2v10H4zM13 3v10L6.5 8z",
  play: "M4 2.5v11L13.5 8z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  next: "M10 3h2v10h-2zM3 3v10L9.5 8z",
  full: "M2 2h5v1.6H3.6V7H2zM14 14H9v-1.6h3.4V9H14z",
};
const icon = (name) => `<svg viewBox="0 0 16 16"><path d="${ICONS[name]}"/></svg>`;
const button = (name, label) =>
  `<button class="bp-${name}" title="${label}" aria-label="${label}">${icon(name)}</button>`;

const PARTS = `
  <div class="bp-presets"></div>
  <div class="bp-picture" role="img" tabindex="0"></div>
  <div class="bp-bar">
    <span class="bp-transport">
      ${button("back", "Step back (←)")}${button("play", "Play or pause (space)")}
      ${button("next", "Step forward (→)")}
      <input class="bp-scrub" type="range" min="0" aria-label="Step">
      <span class="bp-count"></span>
      <select class="bp-speed" aria-label="Speed">
        <option value="0.5">½×<option value="1" selected>1×<option value="3">3×
        <option value="1000">max
      </select>
    </span>
    ${button("full", "Full screen (F)")}
  </div>
  <div class="bp-text" aria-live="polite"></div>`;

const same = (input, other) => JSON.stringify(input) === JSON.stringify(other);
const marksOf = (reel, step) => reel.frames[step].map((n) => reel.marks[n]);

function render({ model, el }) {
  const about = model.get("about");
  const player = Object.assign(document.createElement("div"), { innerHTML: PARTS });
  player.className = "bp-player";
  player.dataset.lmSuppressShortcuts = "true";
  el.append(player);
  const part = (name) => player.querySelector(`.bp-${name}`);
  const figure = () => el.closest(".bp-figure") ?? player;
  const picture = createPicture(part("picture"), about.size);
  part("picture").ariaLabel = about.alt;

  const previews = new Previews();
  let shown, frames; // Python's last answer, and the steps of it that have come
  let view; // what is on screen: that answer, or a preview of a later one
  let lastInput, foreseen; // and whether a preview has answered it
  let step, asked, quiet, dimming, dragging, animation;

  function send(message) {
    try {
      model.send(message);
    } catch {
      part("text").textContent = "This figure's kernel has stopped. Run its cell again.";
    }
  }

  function show(next) {
    view = next;
    foreseen = view !== shown;
    if (!animation) step = model.get("step");
    if (step < 0 || step >= view.count) step = view.count - 1;
    part("scrub").max = view.count - 1;
    part("text").textContent = view.error ?? view.text;
    player.classList.toggle("bp-error", "error" in view);
    player.classList.toggle("bp-single", view.count === 1);
    undim();
    for (const b of part("presets").children) b.ariaPressed = b.textContent === view.preset;
    paint();
  }

  function paint() {
    part("scrub").value = step;
    part("count").textContent = `${step} / ${view.count - 1}`;
    const marks = view === shown ? frames[step] : view.frames[step] && marksOf(view, step);
    if (!marks) return askAhead();
    picture.paint(view.backdrop ?? model.get("backdrop"), marks);
    player.dataset.step = step;
  }

  function dim() {
    if (!foreseen) player.classList.add("bp-working");
  }

  function undim() {
    clearTimeout(dimming);
    player.classList.remove("bp-working");
  }

  // One request at a time. Unless a step is awaited, previews come first and steps after a pause.
  function askAhead() {
    if (asked || dragging || shown.error) return;
    const awaited = animation || !frames[step];
    const inputs = awaited ? [] : previews.missing();
    const steps = frames.map((_, n) => (step + n) % shown.count).filter((n) => !frames[n]);
    if (!inputs.length && (!steps.length || (quiet && !awaited))) return;
    asked = inputs.length ? { previews: inputs, step: model.get("step") } : { frames: steps };
    asked.id = Math.random(); // a second view of the figure hears the reply too
    send({ ...asked, version: shown.version });
  }

  function askWhenQuiet() {
    clearTimeout(quiet);
    quiet = setTimeout(() => ((quiet = null), askAhead()), QUIET_MS);
  }

  function receive(reel) {
    if (reel.version !== shown.version) return;
    for (const n in reel.frames) frames[n] = marksOf(reel, n);
    player.dataset.loaded = frames.every(Boolean);
  }

  function onShown() {
    shown = model.get("shown");
    frames = Array(shown.count).fill(null);
    asked = null;
    receive(shown);
    receive(model.get("ahead"));
    if (!shown.hold || !previews.aimedAt(shown.input[0])) previews.clear();
    // An answer that previews have overtaken would make the picture jump back.
    const sameSource = shown.input?.[0] === lastInput?.[0];
    const overtaken = previews.get(shown.input) || (foreseen && shown.hold && sameSource);
    if (animation || !overtaken || same(shown.input, lastInput)) show(shown);
    askWhenQuiet();
    if (same(shown.input, lastInput)) askAhead(); // Python has caught up
  }

  function onAhead() {
    if (model.get("ahead").version !== shown.version) return;
    const awaited = view === shown && !frames[step];
    if (model.get("ahead").id === asked?.id) asked = null;
    receive(model.get("ahead"));
    if (awaited) paint();
    askAhead();
  }

  function onMessage(message) {
    if (message.outdated === shown.version) dim();
    if (!message.previews || message.version !== shown.version) return;
    if (message.id === asked?.id) asked = null;
    undim();
    if (message.step === model.get("step")) message.previews.forEach((pair) => previews.add(...pair));
    askAhead();
  }

  // An input is on its way to Python. Show its answer now, if we have it.
  function foresee(input) {
    lastInput = input;
    if (!previews.aimedAt(input[0])) previews.clear();
    foreseen = false;
    const known = shown.hold && same(input, shown.input) ? shown : previews.get(input);
    if (known && !animation) show(known);
    else if (asked?.previews) {
      // Python is busy with previews, and cannot say that the answer is slow.
      clearTimeout(dimming);
      dimming = setTimeout(dim, SLOW_MS);
    }
    askWhenQuiet();
  }

  function give(source, value) {
    foresee([source, value]);
    send({ input: [source, value] });
  }

  function goTo(n) {
    cancelAnimationFrame(animation);
    animation = null;
    part("play").innerHTML = icon("play");
    step = Math.max(0, Math.min(view.count - 1, n));
    model.set("step", step > 0 && step === view.count - 1 ? -1 : step);
    paint();
    model.save_changes();
    askWhenQuiet();
  }

  function play(loop) {
    if (animation) return goTo(step);
    if (view !== shown) show(shown);
    if (step === shown.count - 1) step = 0;
    part("play").innerHTML = icon("pause");
    paint();
    let last = performance.now();
    animation = requestAnimationFrame(function tick(now) {
      animation = requestAnimationFrame(tick);
      const atEnd = step === shown.count - 1;
      if (atEnd && !loop) return goTo(step);
      const pause = (1000 * about.seconds * (atEnd ? 4 : 1)) / part("speed").value;
      const next = (step + 1) % shown.count;
      if (!frames[next]) askAhead();
      else if (now - last >= pause) {
        [step, last] = [next, now];
        paint();
      }
    });
  }

  const stop = () => animation && goTo(step);
  const choose = (preset) => give("preset", preset);
  const fullScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : figure().requestFullscreen();

  for (const name of [...about.presets, null]) {
    const b = Object.assign(document.createElement("button"), { textContent: name ?? "Reset" });
    b.onclick = () => choose(name);
    part("presets").append(b);
  }
  part("back").onclick = () => goTo(step - 1);
  part("next").onclick = () => goTo(step + 1);
  part("play").onclick = () => play(false);
  part("scrub").oninput = (event) => goTo(+event.target.value);
  part("full").onclick = fullScreen;

  player.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    const preset = about.presets[event.key - 1];
    const action = {
      ArrowLeft: () => goTo(step - 1),
      ArrowRight: () => goTo(step + 1),
      Home: () => goTo(0),
      End: () => goTo(Infinity),
      " ": () => (event.target.matches("button") ? event.target.click() : play(false)),
      f: fullScreen,
      0: () => choose(null),
    }[event.key] ?? (preset && (() => choose(preset)));
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };

  followPointer(picture, model, {
    onPress: stop,
    onClick: (target) => give("click", target),
    onDrag(held) {
      dragging = held;
      askWhenQuiet();
    },
  });
  // A control stops the film when touched, so that Python answers with the step on screen.
  const stopWatching = watchAim(previews, model, player, picture.stage, {
    onAim: askAhead,
    onTouch: stop,
    onInput: foresee,
  });

  model.on("change:shown", onShown);
  model.on("change:step", () => previews.clear());
  model.on("change:ahead", onAhead);
  model.on("msg:custom", onMessage);
  onShown();
  if (about.playing && !matchMedia("(prefers-reduced-motion)").matches) play(true);

  return () => {
    stopWatching();
    clearTimeout(quiet);
    cancelAnimationFrame(animation);
  };
}

export default { render };
