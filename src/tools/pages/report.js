const { classes } = report;
const labelled = report.confusion[0][0][0] >= 0;
const colour = (c) => `hsl(${(210 + c * 137.5) % 360} 65% ${[46, 60, 34][c % 3]}%)`;

function onHover(canvas, describe) {
  canvas.onmouseleave = () => ($("#tip").hidden = true);
  canvas.onmousemove = (event) => {
    const scale = canvas.width / canvas.clientWidth;
    const text = describe(event.offsetX * scale, event.offsetY * scale);
    Object.assign($("#tip"), { hidden: !text, textContent: text });
    Object.assign($("#tip").style, { left: `${event.clientX + 14}px`, top: `${event.clientY + 14}px` });
  };
}

// A short form of each class's name that still tells it from the others.
function shortNames(length) {
  const sorted = [...classes].sort();
  let shared = 0;
  while (shared < sorted[0].length && sorted[0][shared] === sorted.at(-1)[shared]) shared++;
  const ends = (name) => `${name.slice(0, length / 2)}…${name.slice(-length / 2)}`;
  const short = classes.map((name) => {
    const own = shared > 2 && name.length > length ? `…${name.slice(shared)}` : name;
    return own.length > length ? ends(own) : own;
  });
  return new Set(short).size === short.length ? short : classes;
}

// A signal over its best matches, on the real axis, with dots where it was repaired.
function overlayChart({ query, repair = "", repaired = "", matches, residual }) {
  const canvas = Object.assign(make("canvas", "chart overlay"), { width: 1100, height: 340 });
  const pen = Object.assign(canvas.getContext("2d"), { font: "20px system-ui", lineJoin: "round" });
  const [first, last] = [look.axis[0], look.axis.at(-1)];
  const x = (place) => 30 + (1040 * (place - first)) / (last - first || 1);
  const y = (value) => 305 - (275 * value) / 255;
  const draw = (hex, strokeStyle, lineWidth) => {
    Object.assign(pen, { strokeStyle, lineWidth }).beginPath();
    bytes(hex).forEach((value, i) => pen.lineTo(x(look.axis[i]), y(value)));
    pen.stroke();
  };
  let left = 30;
  const legend = (text, fillStyle) => {
    Object.assign(pen, { fillStyle, textAlign: "left" }).fillText(text, left, 18);
    left += pen.measureText(text).width + 24;
  };
  legend("query", "#1d2733");
  matches.forEach(([owner, hex, share], rank) => {
    const tint = ["#1f6fb5", "#3a9c6b", "#b08ad0", "#c79a1e"][rank % 4];
    draw(hex, tint, 2);
    legend(share === undefined ? labels[owner] : `${labels[owner]} ${percent(share)}`, tint);
  });
  if (residual) {
    draw(residual, "#c8481f", 1);
    legend("residual", "#c8481f");
  }
  draw(query, "#1d2733", 2);
  const [marks, heights] = [bytes(repaired), bytes(repair)];
  if (marks.some(Boolean)) legend("● repaired", "#c8481f");
  marks.forEach((mark, i) => {
    pen.beginPath();
    pen.arc(x(look.axis[i]), y(heights[i]), mark ? 5 : 0, 0, 7);
    pen.fill();
  });
  drawAxis(pen, x);
  return canvas;
}

function caseCard(one) {
  const wrong = labelled && one.truth !== one.predicted;
  const strip = make("div", "strip", thumbnail(one.input, "input"));
  if (one.mended) strip.append(thumbnail(one.mended, "mended"), thumbnail(one.registered, "registered", { ignored: one.ignored }));
  if (one.repair) {
    strip.append(thumbnail(one.repair, "repair"), thumbnail(one.errors, "errors", { isErrors: true, className: "gap" }));
    for (const [key, weight] of one.atoms) {
      const [owner, hex] = report.atoms[key];
      const className = owner === one.truth ? "good" : wrong && owner === one.predicted ? "bad" : "";
      strip.append(thumbnail(hex, `${weight.toFixed(2)}\n${captions[owner]}`, { className }));
    }
  }
  const verdict = wrong ? [make("b", "good", classes[one.truth]), " taken for "] : [];
  const sureness = report.calibrated ? `${percent(one.sureness)} sure` : `score ${one.sureness.toFixed(2)}`;
  const charts = one.overlay ? [one.overlay, one.mixture].filter(Boolean).map(overlayChart) : [strip];
  return make("div", "case", ...verdict, make("b", wrong ? "bad" : "good", classes[one.predicted]), make("small", "", ` · ${sureness} · ${one.name}`), ...charts);
}

function dictionaryRow([owner, count, keys]) {
  const strip = make("div", "strip", ...keys.map((key) => thumbnail(report.atoms[key][1], "")));
  return make("div", "case", make("b", "", classes[owner]), make("small", "", ` · ${count} atoms`), strip);
}

function showThumbnails() {
  for (const [name, card] of [["mistakes", caseCard], ["doubts", caseCard], ["dictionary", dictionaryRow]]) {
    $(`#${name}`).replaceChildren(...report[name].map(card));
    $(`#${name}`).parentNode.hidden = report[name].length === 0;
  }
}

function showMap() {
  const canvas = $("#map");
  const pen = canvas.getContext("2d");
  const [x, y] = [canvas.width, canvas.height].map((size, axis) => {
    const all = report.map.map((dot) => dot[axis]);
    const [low, high] = [Math.min(...all), Math.max(...all)];
    return all.map((value) => 40 + ((size - 80) * (value - low + 0.5)) / (high - low + 1));
  });
  const radius = report.map.length > 500 ? 4 : 7;
  const members = new Map();
  report.map.forEach(([, , truth, predicted], i) => {
    const owner = labelled ? truth : predicted;
    (members.get(owner) ?? members.set(owner, []).get(owner)).push(i);
    Object.assign(pen, { fillStyle: colour(owner), strokeStyle: colour(owner), lineWidth: 2.5, globalAlpha: 0.8 });
    pen.beginPath();
    if (owner === predicted) {
      pen.arc(x[i], y[i], radius, 0, 7);
      pen.fill();
      return;
    }
    for (const slant of [-radius, radius]) {
      pen.moveTo(x[i] - radius, y[i] - slant);
      pen.lineTo(x[i] + radius, y[i] + slant);
    }
    pen.stroke();
  });
  Object.assign(pen, { font: "600 24px system-ui", textAlign: "center", fillStyle: "#1d2733", strokeStyle: "white", lineWidth: 6, lineJoin: "round", globalAlpha: 1 });
  const written = [];
  for (const [owner, dots] of members.size <= 20 ? members : []) {
    const crowd = dots.map((i) => dots.filter((j) => Math.abs(x[i] - x[j]) + Math.abs(y[i] - y[j]) < 60).length);
    const middle = [x, y].map((axis) => axis[dots[crowd.indexOf(Math.max(...crowd))]]);
    while (written.some(([u, v]) => Math.abs(u - middle[0]) < 110 && Math.abs(v - middle[1]) < 26)) middle[1] += 8;
    written.push(middle);
    pen.strokeText(labels[owner], ...middle);
    pen.fillText(labels[owner], ...middle);
  }
  onHover(canvas, (u, v) => {
    const dot = report.map.find((_, i) => Math.hypot(x[i] - u, y[i] - v) < 2 * radius);
    return dot && `${dot[4]}: ${labelled && dot[2] !== dot[3] ? `${classes[dot[2]]} taken for ` : ""}${classes[dot[3]]}`;
  });
}

function tally() {
  const all = classes.map((name) => ({ name, size: 0, right: 0, answers: 0, rival: "", rivalCount: 0 }));
  for (const [[truth, predicted], count] of report.confusion) {
    all[predicted].answers += count;
    all[truth].size += count;
    if (truth === predicted) all[truth].right = count;
    else if (count > all[truth].rivalCount) Object.assign(all[truth], { rival: `${classes[predicted]} (${count})`, rivalCount: count });
  }
  return all;
}

function showConfusion(tallies) {
  const canvas = $("#confusion");
  const pen = canvas.getContext("2d");
  const order = [...classes.keys()].sort((a, b) => classes[a].localeCompare(classes[b], "en", { numeric: true }));
  const place = new Map(order.map((c, i) => [c, i]));
  const named = classes.length <= 45;
  pen.font = `${Math.min(22, 740 / classes.length)}px system-ui`;
  const margin = named ? 16 + Math.min(170, Math.max(...classes.map((name) => pen.measureText(name).width))) : 0;
  const cell = (canvas.height - margin) / classes.length;
  const left = (canvas.width - canvas.height) / 2 + margin;
  Object.assign(pen, { fillStyle: "#f5f7fa", textBaseline: "middle", textAlign: "center" });
  pen.fillRect(left, 0, cell * classes.length, cell * classes.length);
  for (const [[truth, predicted], count] of report.confusion) {
    const [x, y] = [left + cell * place.get(predicted), cell * place.get(truth)];
    const strength = 0.1 + 0.9 * Math.sqrt(count / tallies[truth].size);
    pen.fillStyle = `rgb(${truth === predicted ? "31 111 181" : "200 72 31"} / ${strength})`;
    pen.fillRect(x, y, Math.max(cell, 1), Math.max(cell, 1));
    pen.fillStyle = strength > 0.65 ? "white" : "#1d2733";
    if (classes.length <= 20) pen.fillText(count, x + cell / 2, y + cell / 2, cell - 4);
  }
  Object.assign(pen, { fillStyle: "#5d6b7c", textAlign: "right" });
  for (const [c, i] of named ? place : []) {
    pen.fillText(labels[c], left - 10, cell * (i + 0.5), 170);
    pen.rotate(-Math.PI / 2);
    pen.fillText(labels[c], margin - canvas.height - 10, left + cell * (i + 0.5), 170);
    pen.resetTransform();
  }
  onHover(canvas, (x, y) => {
    const [truth, predicted] = [order[Math.floor(y / cell)], order[Math.floor((x - left) / cell)]];
    const found = report.confusion.find(([[t, p]]) => t === truth && p === predicted);
    return found && `${classes[truth]} → ${classes[predicted]}: ${found[1]}`;
  });
}

function showClasses(tallies) {
  for (const one of tallies.filter(({ size }) => size > 0).sort((a, b) => a.right / a.size - b.right / b.size)) {
    const meter = Object.assign(make("meter", ""), { value: one.right / one.size });
    const cells = [[one.name], [number(one.size)], [meter, percent(one.right / one.size)], [percent(one.right / one.answers)], [one.rival]];
    $("tbody").append(make("tr", "", ...cells.map((content) => make("td", "", ...content))));
  }
}

function showRaster({ width, height, aspect, classes: cells }) {
  const canvas = Object.assign($("#raster canvas"), { width, height });
  const [pen, counts] = [canvas.getContext("2d"), new Map()];
  cells.forEach((c, i) => {
    if (c < 0) return;
    counts.set(c, (counts.get(c) ?? 0) + 1);
    Object.assign(pen, { fillStyle: colour(c) }).fillRect(i % width, Math.floor(i / width), 1, 1);
  });
  const scale = 560 / Math.max(width, aspect * height);
  Object.assign(canvas.style, { width: `${scale * width}px`, height: `${scale * aspect * height}px`, imageRendering: "pixelated" });
  for (const [c, count] of [...counts].sort((one, other) => other[1] - one[1])) {
    const swatch = make("span", "", "■ ");
    swatch.style.color = colour(c);
    $("#raster .strip").append(make("span", "", swatch, `${classes[c]} ${percent(count / report.samples)}`));
  }
  $("#raster").hidden = false;
}

const [labels, captions] = [shortNames(40), shortNames(30)];
const tiles = [[number(report.samples), "samples"], [number(report.known), "classes in the model"], [number(report.features), "features"]];
if (labelled) {
  const tallies = tally();
  const right = tallies.reduce((sum, one) => sum + one.right, 0);
  const recalls = tallies.filter(({ size }) => size > 0).map((one) => one.right / one.size);
  const balanced = recalls.reduce((sum, share) => sum + share) / recalls.length;
  tiles.unshift([percent(right / report.samples), "accuracy"], [number(report.samples - right), "mistakes"], [percent(balanced), "balanced accuracy"]);
  showConfusion(tallies);
  showClasses(tallies);
}
for (const section of document.querySelectorAll(".labelled")) section.hidden = !labelled;
$("#summary").textContent = `A Vicinal report on a model of the method ${report.method}.${labelled ? "" : " The data has no labels, so there is no accuracy."}`;
if (report.learned > 0) $("#summary").append(` The model was trained on ${number(report.learned)} of these samples, so new ones will do worse than is shown here.`);
$("#tiles").append(...tiles.map(([value, name]) => make("div", "tile", make("b", "", value), name)));
$("footer").textContent = `Options: ${Object.entries(report.options).map((pair) => pair.join("=")).join("  ")}`;
$("#turn").hidden = !look.guessed;
$("#turn input").onchange = showThumbnails;
if (report.raster) showRaster(report.raster);
showMap();
showThumbnails();
