// Shows the frames that Python drew, and passes the reader's input back. See player.py.

const QUIET_MS = 200; // how long the reader must pause before we ask for frames ahead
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
  const listeners = new AbortController();
  let shown, frames; // Python's last answer, and the steps of it that have come
  let view; // what is on screen: that answer, or a preview of a later one
  let step, lastInput, asked, quiet, dimming, dragging, animation;

  function send(message) {
    try {
      model.send(message);
    } catch {
      part("text").textContent = "This figure's kernel has stopped. Run its cell again.";
    }
  }

  function show(next) {
    view = next;
    if (!animation || step >= view.count) step = view.step;
    part("scrub").max = view.count - 1;
    part("text").textContent = view.error ?? view.text;
    player.classList.toggle("bp-error", "error" in view);
    player.classList.toggle("bp-single", view.count === 1);
    player.classList.remove("bp-working");
    clearTimeout(dimming);
    for (const b of part("presets").children) b.ariaPressed = b.textContent === view.preset;
    paint();
  }

  function paint() {
    part("scrub").value = step;
    part("count").textContent = `${step} / ${view.count - 1}`;
    const marks = view === shown ? frames[step] : marksOf(view, step);
    if (!marks) return askAhead();
    picture.paint(view.backdrop ?? model.get("backdrop"), marks);
    player.dataset.step = step;
  }

  function dim() {
    if (view === shown) player.classList.add("bp-working");
  }

  // One request at a time: previews first, unless a step is awaited.
  function askAhead() {
    if (asked || dragging || shown.error) return;
    const inputs = animation || !frames[step] ? [] : previews.missing();
    const steps = frames.map((_, n) => (step + n) % shown.count).filter((n) => !frames[n]);
    if (!inputs.length && !steps.length) return;
    asked = inputs.length ? { previews: inputs, step: model.get("step") } : { frames: steps };
    send({ ...asked, version: shown.version, id: Math.random() });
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
    const overtaken = previews.get(lastInput) || previews.get(shown.input);
    if (animation || !overtaken || same(shown.input, lastInput)) show(shown);
    askWhenQuiet();
    if (same(shown.input, lastInput) && previews.missing().length) askAhead(); // Python has caught up
  }

  function onAhead() {
    if (model.get("ahead").version !== shown.version) return;
    const awaited = view === shown && !frames[step];
    asked = null;
    receive(model.get("ahead"));
    if (awaited) paint();
    askAhead();
  }

  function onMessage(message) {
    if (message.outdated === shown.version) dim();
    if (!message.previews || message.version !== shown.version) return;
    asked = null;
    if (message.step === model.get("step")) for (const each of message.previews) previews.add(...each);
    askAhead();
  }

  // An input is on its way to Python. Show its answer now, if we have it.
  function foresee(input) {
    lastInput = input;
    if (!previews.aimedAt(input[0])) previews.clear();
    const known = previews.get(input) ?? (view !== shown && same(input, shown.input) && shown);
    if (known && !animation) show(known);
    else if (asked?.previews) {
      // Python is busy with previews, and cannot say that the answer is slow.
      clearTimeout(dimming);
      dimming = setTimeout(dim, SLOW_MS);
    }
  }

  function give(source, value) {
    foresee([source, value]);
    send({ input: [source, value] });
  }

  function goTo(n) {
    cancelAnimationFrame(animation);
    animation = null;
    part("play").innerHTML = icon("play");
    if (view !== shown) show(shown);
    step = Math.max(0, Math.min(shown.count - 1, n));
    paint();
    previews.clear();
    model.set("step", step > 0 && step === shown.count - 1 ? -1 : step);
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

  const { stage, pagePoint } = picture;
  const gestureOf = (target) => target && JSON.parse(target)[0];

  stage.onpointerdown = (down) => {
    const target = down.target.dataset.target;
    if (!target || down.button) return;
    if (animation) goTo(step);
    if (gestureOf(target) === "click") return give("click", target);
    dragging = (event) => {
      model.set("pointer", { target, id: down.timeStamp, from: pagePoint(down), at: pagePoint(event) });
      model.save_changes();
    };
    stage.setPointerCapture(down.pointerId);
    if (gestureOf(target) === "pick") dragging(down);
  };
  // Where there are raw updates, they come up to a screen's frame sooner.
  stage.onpointermove = stage.onpointerrawupdate = (event) => dragging?.(event);
  stage.onlostpointercapture = () => {
    dragging = null;
    askWhenQuiet();
  };
  // A finger on a target moves the target; anywhere else it scrolls the page.
  stage.addEventListener("touchstart", (event) => {
    if (event.target.dataset.target) event.preventDefault();
  }, { passive: false });

  const notchNow = []; // for each control, a function that reads its position
  model.get("notches").forEach(async ({ id, trait, low, step }, number) => {
    const control = await model.widget_manager.get_model(id);
    notchNow[number] = () => Math.round((control.get(trait) - low) / step);
    const onChange = () => previews.aimedAt(number) && foresee([number, notchNow[number]()]);
    control.on(`change:${trait}`, onChange);
    listeners.signal.addEventListener("abort", () => control.off(`change:${trait}`, onChange));
  });

  function onAttention(event) {
    if (event.type === "pointerover" && event.buttons) return; // a drag keeps its aim
    const element = event.composedPath()[0];
    const controls = [...(figure().querySelector(".bp-controls")?.children ?? [])];
    const number = controls.findIndex((control) => control.contains(element));
    const target = stage.contains(element) && element.dataset.target;
    if (notchNow[number]) {
      // Touching a control stops the film, so that Python answers with the step on screen.
      if (animation && event.type.endsWith("down")) goTo(step);
      previews.aim(number, () => notchesAround(notchNow[number](), model.get("notches")[number].count));
    } else if (part("presets").contains(element) || (!target && player.matches(":focus-within"))) {
      // With the focus, a preset is one key away.
      const names = [...about.presets, null];
      const pointed = names.filter((_, n) => part("presets").children[n] === element);
      previews.aim("preset", () => [...new Set([...pointed, ...names])]);
    } else if (gestureOf(target) === "click") {
      previews.aim("click", () => [target]);
    } else {
      return previews.aim(null);
    }
    if (!quiet && !event.type.endsWith("down")) askAhead();
  }
  for (const type of ["pointerover", "focusin", "pointerdown", "keydown"]) {
    document.addEventListener(type, onAttention, { capture: true, signal: listeners.signal });
  }
  stage.onpointerover = onAttention; // moves within a shadow root do not reach the document

  model.on("change:shown", onShown);
  model.on("change:ahead", onAhead);
  model.on("msg:custom", onMessage);
  onShown();
  if (about.playing && !matchMedia("(prefers-reduced-motion)").matches) play(true);

  return () => {
    listeners.abort();
    clearTimeout(quiet);
    cancelAnimationFrame(animation);
  };
}

export default { render };
