const { samples } = report;
const labelled = samples[0].known !== null;
const figure = (value) => String(Number(value.toPrecision(4)));
const mean = (of) => samples.reduce((sum, one) => sum + of(one), 0) / samples.length;
const holds = ({ known, low, high }) => !labelled || (low <= known && known <= high);
const span = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);

function plot() {
  const canvas = Object.assign(make("canvas", "chart"), { width: 1100, height: 900 });
  const pen = Object.assign(canvas.getContext("2d"), { font: "22px system-ui", textAlign: "center", lineWidth: 2 });
  const up = span(samples.flatMap(({ known, value }) => (labelled ? [known, value] : [value])));
  const across = labelled ? up : [1, samples.length];
  const share = (value, [low, high]) => 0.05 + (0.9 * (value - low)) / (high - low || 1);
  const [x, y] = [(value) => 120 + 960 * share(value, across), (value) => 820 - 800 * share(value, up)];
  const line = (strokeStyle, ...ends) => {
    Object.assign(pen, { strokeStyle }).beginPath();
    ends.forEach(([left, top]) => pen.lineTo(left, Math.min(Math.max(top, 20), 820)));
    pen.stroke();
  };
  for (let k = 0; k <= 4; k++) {
    const [left, top] = [across, up].map(([low, high]) => low + ((high - low) * k) / 4);
    line("#e2e7ee", [120, y(top)], [1080, y(top)]);
    pen.fillText(figure(top), 60, y(top) + 8);
    pen.fillText(figure(left), x(left), 850);
  }
  pen.fillText(labelled ? "known value" : "sample", 600, 890);
  pen.fillText("found", 60, 20);
  if (labelled) line("#5d6b7c", ...up.map((end) => [x(end), y(end)]));
  samples.forEach((one, i) => {
    const [left, tint] = [x(one.known ?? i + 1), holds(one) ? "#1f6fb5" : "#c8481f"];
    line(`${tint}55`, [left, y(one.low)], [left, y(one.high)]);
    Object.assign(pen, { fillStyle: tint }).beginPath();
    pen.arc(left, y(one.value), 6, 0, 7);
    pen.fill();
  });
  return canvas;
}

function worst() {
  const badness = (one) => (labelled ? Math.abs(one.value - one.known) : one.high - one.low);
  const row = (tag, cells) => make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
  const cells = (one) => [one.name, labelled ? figure(one.known) : "–", figure(one.value), `${figure(one.low)} to ${figure(one.high)}`];
  const shown = [...samples].sort((one, other) => badness(other) - badness(one)).slice(0, 100);
  return make("div", "scroll", make("table", "", row("th", ["sample", "known", "found", "interval"]), ...shown.map((one) => row("td", cells(one)))));
}

const tiles = [[number(samples.length), "samples"], [figure(report.validationError), "RMSE in cross-validation"]];
if (labelled) {
  const [error, centre] = [mean((one) => (one.value - one.known) ** 2), mean((one) => one.known)];
  const r2 = 1 - error / mean((one) => (one.known - centre) ** 2);
  tiles.unshift([figure(Math.sqrt(error)), "RMSE"], [r2.toFixed(3), "R²"], [figure(mean((one) => one.value - one.known)), "bias"], [percent(mean(holds)), "within their intervals"]);
}
const section = (title, text, content) => make("section", "", make("h2", "", title), make("p", "", text), content);
$("#summary").textContent = "A Vicinal report on a quantity.";
$("footer").before(
  make(
    "main",
    "",
    Object.assign(make("div", "", ...tiles.map(([value, name]) => make("div", "tile", make("b", "", value), name))), { id: "tiles" }),
    make(
      "div",
      "columns",
      section(labelled ? "Found against known" : "Found", "With 90 % intervals. A red one misses the known value.", plot()),
      section("Samples", labelled ? "The largest errors first." : "The widest intervals first.", worst()),
    ),
  ),
);
