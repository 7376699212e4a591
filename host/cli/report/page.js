// Draws each canvas from the JSON in its data-chart attribute. page.cpp writes that.
"use strict";

const COLORS = ["#3b72c4", "#e0872c", "#1f9e89", "#a05cc0", "#c9485b", "#7a8a2e"];
const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const points = (xs, ys) => xs.map((x, i) => ({ x, y: ys[i] }));
const rounded = (value) => (Number.isInteger(value) ? value : Number(value.toPrecision(4)));

function bandSets(series, color) {
  const edge = { isBand: true, borderWidth: 0, pointRadius: 0, order: 1 };
  return series.bands.flatMap(([low, high]) => [
    { ...edge, data: points(series.x, low) },
    { ...edge, data: points(series.x, high), fill: "-1", backgroundColor: color + "2c" },
  ]);
}

function lineSet(series, color) {
  const isMarked = series.style === "marks" || series.style === "dots" || series.x.length < 3;
  const isRule = series.style === "rule";
  return {
    label: series.name,
    data: points(series.x, series.y),
    borderColor: isRule ? theme("--faint") : color,
    backgroundColor: isRule ? theme("--faint") : color,
    borderWidth: isRule ? 1 : 2,
    borderDash: isRule ? [5, 4] : [],
    pointRadius: isMarked && !isRule ? 2.5 : 0,
    showLine: series.style !== "dots",
    stepped: series.style === "steps",
    clip: 6,
  };
}

function lineChart(chart) {
  const shown = (value) => (chart.isShare ? rounded(100 * value) + "%" : rounded(value));
  const axis = (text) => ({ title: { display: text !== "", text }, grid: { tickLength: 4 } });
  const x = { ...axis(chart.xLabel), type: chart.isLogX ? "logarithmic" : "linear", bounds: "data" };
  x.ticks = { maxTicksLimit: 8, maxRotation: 0, includeBounds: false };
  if (chart.isLogX) {
    x.afterBuildTicks = (scale) => {
      const isRound = (tick) => /^[125]e/.test(Number(tick.value.toPrecision(3)).toExponential());
      scale.ticks = scale.ticks.filter(isRound);
    };
    x.ticks.callback = rounded;
  }
  const y = { ...axis(chart.yLabel), ticks: { maxTicksLimit: 6, callback: shown } };
  if (chart.isShare) Object.assign(y, { min: 0, max: 1 });
  const datasets = chart.series.flatMap((series, i) => {
    const color = COLORS[i % COLORS.length];
    return [...bandSets(series, color), lineSet(series, color)];
  });
  const legend = {
    display: chart.series.length > 1,
    align: "end",
    labels: { boxWidth: 14, boxHeight: 2, filter: (item) => !datasets[item.datasetIndex].isBand },
  };
  const tooltip = {
    filter: (item) => !item.dataset.isBand,
    callbacks: {
      title: (items) => (items.length ? `${chart.xLabel} ${rounded(items[0].parsed.x)}` : ""),
      label: (item) => `${item.dataset.label}: ${shown(item.parsed.y)}`,
    },
  };
  const interaction = { mode: "nearest", axis: "x", intersect: false };
  return {
    type: "line",
    data: { datasets },
    options: { scales: { x, y }, interaction, plugins: { legend, tooltip } },
  };
}

function barChart(chart) {
  const [series] = chart.series;
  const bars = { label: series.name, data: series.y, backgroundColor: COLORS[0], maxBarThickness: 36 };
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
