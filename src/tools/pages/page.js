"use strict";
const $ = (selector) => document.querySelector(selector);
const report = JSON.parse($("#figures").textContent);
let { look } = report;
const percent = (share) => (Number.isFinite(share) ? `${(100 * share).toFixed(1)} %` : "–");
const number = (count) => count.toLocaleString("en");

// Strings only ever become text nodes.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

const bytes = (hex) => (hex.match(/../g) ?? []).map((byte) => parseInt(byte, 16));

function drawPicture(canvas, values, isErrors, ignored) {
  const turned = $("#turn input")?.checked;
  const [width, height] = turned ? [look.height, look.width] : [look.width, look.height];
  Object.assign(canvas, { width, height });
  const image = new ImageData(width, height);
  for (let i = 0; i < width * height; i++) {
    const from = look.channels * (turned ? (i % width) * height + Math.floor(i / width) : i);
    const veil = ignored?.[from] > 127 ? 0.6 : 0;
    const rgb = [255, 190, 40].map((tint, c) => veil * tint + (1 - veil) * values[from + (c % look.channels)]);
    const error = (rgb[0] + rgb[1] + rgb[2]) / 3 - 128;
    const tint = error > 0 ? [200, 72, 31] : [31, 111, 181];
    image.data.set(isErrors ? [...tint, 4 * Math.abs(error)] : [...rgb, 255], 4 * i);
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function drawCurve(canvas, values, isErrors) {
  Object.assign(canvas, { width: 260, height: 120 });
  const pen = Object.assign(canvas.getContext("2d"), { lineWidth: 2, lineJoin: "round", strokeStyle: isErrors ? "#c8481f" : "#1f6fb5" });
  const points = values.length > 1 ? values : [values[0], values[0]];
  points.forEach((value, i) => pen.lineTo(6 + (248 * i) / (points.length - 1), 114 - (108 * value) / 255));
  pen.stroke();
}

function thumbnail(hex, caption, { isErrors = false, className = "", ignored } = {}) {
  const canvas = make("canvas", "");
  (look.picture ? drawPicture : drawCurve)(canvas, bytes(hex), isErrors, ignored && bytes(ignored));
  const figure = make("figure", `${className} ${look.picture ? "" : "curve"}`, canvas, make("figcaption", "", caption));
  return Object.assign(figure, { title: caption });
}

function drawAxis(pen, x, textSize = 20) {
  const [first, last, { height }] = [look.axis[0], look.axis.at(-1), pen.canvas];
  const rough = Math.abs(last - first) / (160 / textSize) || 1;
  const step = [1, 2, 5, 10].map((lead) => lead * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  Object.assign(pen, { fillStyle: "#5d6b7c", textAlign: "center", font: `${textSize}px system-ui` });
  for (let k = Math.ceil(Math.min(first, last) / step); k * step <= Math.max(first, last); k++) {
    pen.fillRect(x(k * step), height - textSize - 12, 2, 7);
    pen.fillText(Number((k * step).toPrecision(9)), x(k * step), height - 6);
  }
}

// A sample to look at closely; a double click enlarges it. `marks` may add to each sort of view.
function sharpCard({ picture, curve, cells }, caption, marks = {}) {
  const canvas = make("canvas", "");
  const pen = canvas.getContext("2d");
  const rows = cells?.map(([name, value], j) => make("tr", marks.cell?.(j), make("td", "", name), make("td", "", typeof value === "number" ? String(Number(value.toPrecision(6))) : value ?? "")));
  if (picture) {
    const image = Object.assign(new Image(), { src: picture });
    image.onload = () => {
      const zoom = Math.max(1, Math.floor(800 / Math.max(image.width, image.height)));
      Object.assign(canvas, { width: zoom * image.width, height: zoom * image.height });
      pen.drawImage(image, 0, 0, canvas.width, canvas.height);
      marks.picture?.(pen);
    };
  } else if (curve) {
    Object.assign(canvas, { width: 1100, height: 412 });
    const x = (place) => 50 + (1000 * (place - look.axis[0])) / (look.axis.at(-1) - look.axis[0] || 1);
    marks.curve?.(pen, x);
    Object.assign(pen, { strokeStyle: "#1f6fb5", lineWidth: 3, lineJoin: "round" });
    bytes(curve).forEach((value, i) => pen.lineTo(x(look.axis[i]), 360 - (345 * value) / 255));
    pen.stroke();
    drawAxis(pen, x, 32);
  }
  const figure = make("figure", curve ? "wide" : "", cells ? make("table", "", ...rows) : canvas, make("figcaption", "", caption));
  figure.ondblclick = () => figure.classList.toggle("zoomed");
  return figure;
}

// The outline is the faults, drawn a little to each side, less the faults themselves.
function outline(pen, { faults, width, height }) {
  const layer = Object.assign(make("canvas", ""), { width: pen.canvas.width, height: pen.canvas.height });
  const [ink, shape] = [layer.getContext("2d"), new Path2D()];
  const [across, down] = [layer.width / width, layer.height / height];
  for (const [x, y, length] of faults.flatMap(({ runs }) => runs)) shape.rect(x * across, y * down, length * across, down);
  for (const [reach, fillStyle] of [[7, "white"], [5, "#ff2a00"]]) {
    for (let turn = 0; turn < 16; turn++) {
      Object.assign(ink, { fillStyle }).setTransform(1, 0, 0, 1, reach * Math.cos((turn * Math.PI) / 8), reach * Math.sin((turn * Math.PI) / 8));
      ink.fill(shape);
    }
  }
  Object.assign(ink, { globalCompositeOperation: "destination-out" }).resetTransform();
  ink.fill(shape);
  pen.drawImage(layer, 0, 0);
}

function faultMarks(sample) {
  const { faults, width, lines } = sample;
  const shade = (pen, x) => {
    pen.fillStyle = "#ff2a0033";
    for (const { from, to, points, runs } of faults) {
      const [low, high] = (look.has_axis ? [from, to] : points.map((point) => point + 1 + (runs[0][1] * width) / lines)).map(x);
      pen.fillRect(Math.min(low, high) - 2, 0, Math.abs(high - low) + 4, 368);
    }
  };
  return { picture: (pen) => outline(pen, sample), curve: shade, cell: (j) => (faults.some(({ from, to }) => from <= j && j <= to) ? "bad" : "") };
}

document.title = $("h1").textContent = report.title;
