// Draws each canvas from the JSON in its data-chart attribute. page.cpp writes that.
"use strict";

const PALETTES = {
  distinct: ["#3b72c4", "#e0872c", "#1f9e89", "#a05cc0", "#c9485b", "#7a8a2e"],
  mended: ["#e0872c", "#3b72c4"],
  ordered: ["#e8b030", "#6dbb58", "#1f9e9e", "#3b6cc4", "#8a3fb0"],
};
const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const points = (xs, ys) => xs.map((x, i) => ({ x, y: ys[i] }));
const rounded = (value) => (Number.isInteger(value) ? value : Number(value.toPrecision(4)));
const exact = (value) => Number(value.toPrecision(10));

function colorOf(chart, nth) {
  const colors = PALETTES[chart.palette];
  if (chart.palette !== "ordered") return colors[nth % colors.length];
  return colors[Math.round((nth * (colors.length - 1)) / (chart.series.length - 1))];
}

function bandSets(series, color, opacity) {
  if (series.style === "marks") return [];
  const edge = { isBand: true, borderWidth: 0, pointRadius: 0, order: 1 };
  return series.bands.flatMap(([low, high]) => [
    { ...edge, data: points(series.x, low) },
    { ...edge, data: points(series.x, high), fill: "-1", backgroundColor: color + opacity },
  ]);
}

function lineSet(series, color) {
  const isMarked = series.style === "marks" || series.style === "dots" || series.x.length === 1;
  return {
    label: series.name,
    data: points(series.x, series.y),
    borderColor: color,
    backgroundColor: color,
    borderWidth: 2,
    pointRadius: isMarked ? 2.5 : 0,
    showLine: series.style !== "dots",
    stepped: series.style === "steps",
    clip: 6,
  };
}

// Chart.js counts its ticks from the end of the data, which gives days 1, 21, 41.
function roundTicks({ min, max, chart }, isWhole) {
  if (!(max > min)) return [{ value: min }];
  const rough = (max - min) / Math.min(Math.max(chart.width / 80, 3), 10);
  const power = 10 ** Math.floor(Math.log10(rough));
  const digit = [1, 2, 5].find((each) => each * power >= rough) ?? 10;
  const step = Math.max(digit * power, isWhole ? 1 : 0);
  const first = Math.ceil(min / step - 1e-9);
  const count = Math.floor(max / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, i) => ({ value: exact((first + i) * step) }));
}

function xScale(chart) {
  const isWhole = chart.series.every((series) => series.x.every(Number.isInteger));
  const isRound = (tick) => /^[125]e/.test(Number(tick.value.toPrecision(3)).toExponential());
  return {
    type: chart.isLogX ? "logarithmic" : "linear",
    bounds: "data",
    ticks: { maxRotation: 0, callback: exact },
    afterBuildTicks: (scale) => {
      scale.ticks = chart.isLogX ? scale.ticks.filter(isRound) : roundTicks(scale, isWhole);
    },
  };
}

// The scale stretches to a guide, unless that would flatten the lines.
function yScale(chart) {
  if (chart.isShare) return { min: 0, max: 1 };
  const values = chart.series.flatMap((series) => [series.y, series.bands].flat(3));
  const known = values.filter((value) => value !== null);
  const [low, high] = [chart.isCount ? 0 : Math.min(...known), Math.max(...known)];
  const isNear = (value) => value > low - 2 * (high - low) && value < high + 2 * (high - low);
  const near = chart.guides.map((guide) => guide.value).filter(isNear);
  return { suggestedMin: Math.min(low, ...near), suggestedMax: Math.max(high, ...near) };
}

function drawGuide({ ctx, chartArea: area, scales }, { label, value, isUpright }) {
  const scale = isUpright ? scales.x : scales.y;
  if (value < scale.min || value > scale.max) return;
  const at = scale.getPixelForValue(value);
  ctx.beginPath();
  ctx.moveTo(...(isUpright ? [at, area.top] : [area.left, at]));
  ctx.lineTo(...(isUpright ? [at, area.bottom] : [area.right, at]));
  ctx.stroke();
  const isRightOf = isUpright && at < area.right - 40;
  ctx.textAlign = isRightOf ? "left" : "right";
  const x = isUpright ? at + (isRightOf ? 5 : -5) : area.right - 5;
  const y = isUpright ? area.bottom - 6 : at + (at < area.bottom - 18 ? 14 : -5);
  ctx.save();
  ctx.setLineDash([]);
  Object.assign(ctx, { strokeStyle: theme("--card"), lineWidth: 4, lineJoin: "round" });
  ctx.strokeText(label, x, y);
  ctx.restore();
  ctx.fillText(label, x, y);
}

// Marks are separate trials, so each has an interval of its own in place of a band.
function drawWhiskers({ ctx, scales }, series, color, shift) {
  Object.assign(ctx, { strokeStyle: color + "66", lineWidth: 2 });
  for (const ends of series.bands) {
    series.x.forEach((x, i) => {
      const across = scales.x.getPixelForValue(x) + shift;
      ctx.beginPath();
      for (const end of ends) ctx.lineTo(across, scales.y.getPixelForValue(end[i]));
      ctx.stroke();
    });
  }
}

function markings(chart) {
  return {
    id: "markings",
    beforeDatasetsDraw(drawn) {
      const { ctx, chartArea: area, scales } = drawn;
      const [left, right] = chart.zone.map((value) => scales.x.getPixelForValue(value));
      ctx.save();
      ctx.fillStyle = "#1f9e891a";
      if (chart.zone.length > 0) ctx.fillRect(left, area.top, right - left, area.height);
      chart.series.forEach((series, i) => {
        if (series.style !== "marks" || !drawn.isDatasetVisible(i)) return;
        drawWhiskers(drawn, series, colorOf(chart, i), 2 * i + 1 - chart.series.length);
      });
      ctx.restore();
    },
    afterDatasetsDraw(drawn) {
      drawn.ctx.save();
      drawn.ctx.fillStyle = drawn.ctx.strokeStyle = theme("--faint");
      drawn.ctx.font = `12px ${Chart.defaults.font.family}`;
      drawn.ctx.setLineDash([5, 4]);
      for (const guide of chart.guides) drawGuide(drawn, guide);
      drawn.ctx.restore();
    },
  };
}

function legendOf(chart, datasets) {
  const heading = { text: chart.legendTitle + ":", fillStyle: "transparent", lineWidth: 0 };
  const generateLabels = (drawn) => [
    ...(chart.legendTitle ? [{ ...heading, fontColor: theme("--faint") }] : []),
    ...Chart.defaults.plugins.legend.labels
      .generateLabels(drawn)
      .filter((item) => !datasets[item.datasetIndex].isBand),
  ];
  // A line is hidden and shown together with its bands.
  const onClick = (_, item, { chart: drawn }) => {
    if (item.datasetIndex === undefined) return;
    let index = item.datasetIndex;
    do drawn.setDatasetVisibility(index, item.hidden);
    while (datasets[--index]?.isBand);
    drawn.update();
  };
  const display = chart.series.length > 1 || (chart.isShare && chart.series[0]?.style !== "steps");
  return { display, align: "end", onClick, labels: { boxWidth: 14, boxHeight: 2, generateLabels } };
}

function lineChart(chart) {
  const shown = (value) => (chart.isShare ? rounded(100 * value) + "%" : rounded(value));
  const axis = (text) => ({ title: { display: text !== "", text }, grid: { tickLength: 4 } });
  const x = { ...axis(chart.xLabel), ...xScale(chart) };
  const y = { ...axis(chart.yLabel), ...yScale(chart) };
  y.ticks = { maxTicksLimit: 6, precision: chart.isCount ? 0 : undefined };
  y.ticks.callback = (value) => (chart.isShare ? shown(value) : exact(value));
  const datasets = chart.series.flatMap((series, i) => {
    const color = colorOf(chart, i);
    const opacity = chart.series.length > 2 ? "16" : "2c";
    return [...bandSets(series, color, opacity), lineSet(series, color)];
  });
  const tooltip = {
    filter: (item) => !item.dataset.isBand && Number.isFinite(item.parsed.y),
    callbacks: {
      title: (items) => (items.length ? `${chart.xLabel} ${rounded(items[0].parsed.x)}` : ""),
      label: (item) => `${item.dataset.label}: ${shown(item.parsed.y)}`,
    },
  };
  const interaction = { mode: "nearest", axis: "x", intersect: false };
  const plugins = { legend: legendOf(chart, datasets), tooltip };
  return {
    type: "line",
    data: { datasets },
    options: { scales: { x, y }, interaction, plugins },
    plugins: [markings(chart)],
  };
}

function barChart(chart) {
  const [series] = chart.series;
  const bars = { label: series.name, data: series.y, backgroundColor: colorOf(chart, 0), maxBarThickness: 36 };
  return {
    type: "bar",
    data: { labels: chart.barLabels, datasets: [bars] },
    options: {
      indexAxis: "y",
      scales: { x: { title: { display: true, text: chart.xLabel } }, y: { grid: { display: false } } },
      plugins: { legend: { display: false } },
    },
  };
}

Object.assign(Chart.defaults, {
  animation: false,
  maintainAspectRatio: false,
  color: theme("--faint"),
  borderColor: theme("--rule"),
});
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
for (const canvas of document.querySelectorAll("canvas[data-chart]")) {
  const chart = JSON.parse(canvas.dataset.chart);
  new Chart(canvas, chart.barLabels.length > 0 ? barChart(chart) : lineChart(chart));
}
