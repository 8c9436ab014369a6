"use strict";
const $ = (selector) => document.querySelector(selector);
const report = JSON.parse($("#figures").textContent);
const { look } = report;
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

document.title = $("h1").textContent = report.title;
