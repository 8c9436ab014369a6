const { threshold, scores, grid } = report;
const tints = { good: "#1f6fb5", faulty: "#c8481f", "no label": "#5d6b7c" };
const section = (title, text, ...content) => make("section", "", make("h2", "", title), make("p", "", text), ...content);

// A lane of dots for each kind of sample.
function scoreChart() {
  const lanes = Object.keys(tints).filter((kind) => scores.some(([, own]) => own === kind));
  const canvas = Object.assign(make("canvas", "chart"), { width: 2200, height: 70 + 130 * lanes.length });
  const pen = Object.assign(canvas.getContext("2d"), { font: "28px system-ui" });
  const highest = scores.reduce((most, [score]) => Math.max(most, score), threshold);
  const x = (score) => 170 + (1980 * score) / highest;
  lanes.forEach((kind, lane) => {
    Object.assign(pen, { fillStyle: tints[kind], globalAlpha: 1 }).fillText(kind, 0, 115 + 130 * lane);
    pen.globalAlpha = 0.6;
    scores.forEach(([score, own], i) => {
      pen.beginPath();
      pen.arc(x(score), 60 + 130 * lane + ((i * 37) % 90), own === kind ? 8 : 0, 0, 7);
      pen.fill();
    });
  });
  Object.assign(pen, { fillStyle: "#1d2733", globalAlpha: 1, textAlign: "center" }).fillRect(x(threshold) - 1, 40, 3, canvas.height);
  pen.fillText(`faulty ← ${threshold.toFixed(3)} → good`, Math.min(x(threshold), 2030), 28);
  return canvas;
}

function faultCard([name, score, input, map]) {
  const figure = thumbnail(input, `${name}\n${score.toFixed(3)}`, { className: "large" });
  const veil = Object.assign(make("canvas", ""), grid);
  const image = new ImageData(grid.width, grid.height);
  bytes(map).forEach((value, i) => image.data.set([255, 40, 0, 0.6 * value], 4 * i));
  veil.getContext("2d").putImageData(image, 0, 0);
  const canvas = figure.querySelector("canvas");
  canvas.getContext("2d").drawImage(veil, 0, 0, canvas.width, canvas.height);
  return figure;
}

const count = (kind, alarm) => scores.filter(([score, own]) => (!kind || own === kind) && score < threshold === alarm).length;
const tiles = [[scores.length, "samples"], [count("", true), "called faulty"]];
if (scores.some(([, own]) => own !== "no label")) tiles.push([count("good", true), "false alarms"], [count("faulty", false), "faults missed"]);
$("#summary").textContent = "A Vicinal report on an inspection.";
$("footer").before(
  make(
    "main",
    "",
    Object.assign(make("div", "", ...tiles.map(([value, name]) => make("div", "tile", make("b", "", number(value)), name))), { id: "tiles" }),
    section("Scores", "Higher is sounder.", scoreChart()),
    section("Called faulty", "The worst first. Red marks the errors.", make("div", "strip", ...report.faults.map(faultCard))),
    section("Missed", "Labelled faulty, and called good.", make("div", "strip", ...report.missed.map(faultCard))),
  ),
);
$("main").lastChild.hidden = report.missed.length === 0;
