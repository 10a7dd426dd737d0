// Plays recorded figures: the notebook's player, given a model that stands in for Python.
(() => {
  const NOTE = "This is a recording. Sliders, dragging and clicking need Python: run the notebook.";
  const LOST = "The frames did not load. Is the folder “figures” still beside this page?";
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // Data comes by script tag, because a page read from disk may not fetch.
  async function load(src) {
    const script = element("script", { src });
    await new Promise((onload, onerror) =>
      document.head.append(Object.assign(script, { onload, onerror })),
    ).finally(() => script.remove());
    const bytes = Uint8Array.from(atob(script.packed), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(stream).json();
  }

  async function start(figure) {
    const { about, step, states } = JSON.parse(figure.dataset.recording);
    const values = { about, step, notches: [], ahead: {} };
    const listeners = {};
    const settings = element("div", { className: "bp-settings", onclick: needsPython });
    const note = element("p", { className: "bp-note", role: "status" });
    let newest;

    function say(text) {
      note.textContent = text;
      note.animate([{ background: "#e69f0099" }, { background: "transparent" }], 2000);
    }

    function needsPython() {
      if (!note.getAnimations().length) say("That needs Python. Run this chapter’s notebook to use it.");
    }

    async function show(number) {
      newest = number;
      const state = await load(states[number]);
      if (newest !== number) return;
      const { count } = state.shown;
      if (number === 0) values.step = step;
      if (values.step >= count) values.step = -1;
      values.backdrop = state.backdrop;
      values.shown = { ...state.shown, version: 0 };
      settings.replaceChildren(...state.settings.map((textContent) => element("span", { textContent })));
      note.textContent = NOTE;
      listeners["change:shown"]?.();
    }

    const model = {
      get: (name) => values[name],
      set: (name, value) => (name === "pointer" ? needsPython() : (values[name] = value)),
      save_changes() {},
      on: (event, listener) => (listeners[event] = listener),
      send(message) {
        const [source, preset] = message.input ?? [];
        const none = message.previews?.map((input) => [input, null]);
        if (none) listeners["msg:custom"]({ ...message, previews: none });
        if (source === "click") needsPython();
        if (source === "preset") show(about.presets.indexOf(preset) + 1).catch(() => say(LOST));
      },
    };

    try {
      await show(0);
    } catch {
      return figure.append(element("p", { className: "bp-note", textContent: LOST }));
    }
    const el = element("div");
    figure.replaceChildren(el, settings, note);
    bpPlayer.render({ model, el });
    // A press on a handle sends nothing until it moves, and should not seem dead until then.
    el.addEventListener("pointerdown", (event) => {
      if (event.composedPath()[0].dataset?.target) needsPython();
    });
    figure.dispatchEvent(new Event("bp-ready", { bubbles: true }));
  }

  const nearby = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      nearby.unobserve(target);
      start(target);
    }
  }, { rootMargin: "800px" });
  addEventListener("load", () => {
    for (const figure of document.querySelectorAll("[data-recording]")) nearby.observe(figure);
  });
})();
