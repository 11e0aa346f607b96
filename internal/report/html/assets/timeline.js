"use strict";
for (const control of document.querySelectorAll("[data-scripted]")) control.hidden = false;

// The timeline: hover values, zoom, and marks for the chosen finding.
for (const section of document.querySelectorAll("#timeline")) {
  const start = Number(section.dataset.start), end = Number(section.dataset.end);
  const panel = section.querySelector(".lanes"), axis = section.querySelector(".axis"), moment = section.querySelector("#moment");
  const lanes = [...section.querySelectorAll(".lane:has(.track)")].map(element => {
    const value = element.querySelector(".value");
    return { element, value, whole: value.textContent, usual: value.textContent, ...JSON.parse(element.querySelector("script").textContent) };
  });
  const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
  const digits = (x, most) => x.toLocaleString("en-US", { maximumSignificantDigits: most });
  let from = start, to = end, cursor = null, anchor = null;

  function wordTime(seconds, step) {
    const scale = end < 1 ? 1000 : 1;
    const decimals = clamp(-Math.floor(Math.log10(step * scale) + 1e-9), 0, 6);
    return (seconds * scale).toFixed(decimals) + ("untimed" in section.dataset ? "" : end < 1 ? " ms" : " s");
  }

  function wordValue(lane) {
    const value = lane.values[lane.seconds.findLastIndex(at => at <= cursor)];
    if (value === undefined) return "–";
    return lane.share ? digits(100 * value, 3) + "%" : digits(value, value < 100 ? 3 : 12);
  }

  // The mean or the maximum of a lane over the stretch that is shown.
  function wordShown(lane) {
    if (to - from >= (end - start) * 0.999 || lane.element.classList.contains("flat")) return lane.whole;
    let sum = 0, peak = 0;
    lane.values.forEach((value, i) => {
      const held = Math.min(lane.seconds[i + 1] ?? end, to) - Math.max(lane.seconds[i], from);
      if (held <= 0) return;
      sum += value * held;
      peak = Math.max(peak, value);
    });
    const value = lane.peak ? peak : sum / (to - from);
    const figure = lane.share ? digits(100 * value, 2) + "%"
      : value >= 100 ? digits(Math.round(value), 12) : value > 0 && value < 0.01 ? "<0.01" : digits(value, 2);
    return (lane.peak ? "max " : "mean ") + figure;
  }

  function point(seconds) {
    cursor = seconds;
    panel.classList.toggle("pointing", cursor !== null);
    for (const lane of lanes) lane.value.textContent = cursor === null ? lane.usual : wordValue(lane);
    moment.textContent = cursor === null ? "" : "at " + wordTime(cursor, (to - from) / 200);
    const other = anchor ?? cursor;
    panel.style.setProperty("--from", 100 * (Math.min(cursor, other) - from) / (to - from) + "%");
    panel.style.setProperty("--width", 100 * Math.abs(cursor - other) / (to - from) + "%");
  }

  function show(first, length) {
    length = clamp(length, (end - start) / 100, end - start);
    from = clamp(first, start, end - length);
    to = from + length;
    const box = [1000 * (from - start) / (end - start), 0, 1000 * length / (end - start), 100].join(" ");
    for (const lane of lanes) {
      lane.element.querySelector("svg").setAttribute("viewBox", box);
      lane.usual = wordShown(lane);
    }
    const rough = length / clamp(axis.clientWidth / 60, 2, 8), power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find(digit => digit * power >= rough * 0.999);
    axis.replaceChildren();
    for (let i = Math.ceil(from / step); i * step <= to; i++) {
      const label = axis.appendChild(document.createElement("span"));
      label.style.left = 100 * (i * step - from) / length + "%";
      label.textContent = wordTime(i * step, step);
    }
    point(cursor === null ? null : clamp(cursor, from, to));
  }

  // A factor of 0 shows the whole run.
  function zoom(factor) {
    const middle = cursor ?? (from + to) / 2;
    if (factor === 0) show(start, end - start);
    else show(middle - (middle - from) * factor, (to - from) * factor);
  }

  function step(direction) {
    const length = to - from;
    cursor = clamp(cursor === null ? (from + to) / 2 : cursor + direction * length / 50, start, end);
    show(clamp(from, cursor - length, cursor), length);
  }

  function choose(number) {
    const chosen = lanes.find(lane => lane.element.dataset.finding === number);
    for (const { element } of lanes) {
      element.classList.toggle("chosen", element === chosen?.element);
      element.querySelector("button")?.setAttribute("aria-pressed", element === chosen?.element);
      element.querySelector(".marks").setAttribute("d", chosen?.element.dataset.marks ?? "");
    }
  }

  function timeAt(event) {
    const bounds = axis.getBoundingClientRect();
    const share = (event.clientX - bounds.left) / bounds.width;
    return share < 0 && anchor === null ? null : from + clamp(share, 0, 1) * (to - from);
  }

  panel.addEventListener("pointermove", event => point(timeAt(event)));
  panel.addEventListener("pointerleave", event => event.pointerType === "mouse" && point(null));
  panel.addEventListener("pointercancel", () => point(anchor = null));
  panel.addEventListener("pointerdown", event => {
    if (event.button !== 0 || !event.target.closest(".track")) return;
    point(anchor = timeAt(event));
    panel.setPointerCapture(event.pointerId);
  });
  panel.addEventListener("pointerup", event => {
    if (anchor === null) return;
    const released = timeAt(event), first = Math.min(anchor, released), length = Math.abs(released - anchor);
    anchor = null;
    if (length > (to - from) / 50) show(first, length);
    else point(released);
  });
  panel.addEventListener("dblclick", () => zoom(0));
  panel.addEventListener("keydown", event => {
    const action = {
      ArrowLeft: () => step(-1), ArrowRight: () => step(1), Escape: () => point(null),
      "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), 0: () => zoom(0),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  for (const button of section.querySelectorAll("[data-zoom]")) button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
  for (const link of document.querySelectorAll("[data-choose]")) link.addEventListener("click", () => choose(link.dataset.choose));
  for (const { element } of lanes) {
    element.querySelector("button")?.addEventListener("click", () => choose(element.classList.contains("chosen") ? null : element.dataset.finding));
  }
  zoom(0);
}
