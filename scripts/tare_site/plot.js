// One case on one machine class as a plot, with the commit of the point that the reader chose.
'use strict';

const colours = {
  point: '#8b949e',
  level: '#0072b2',
  worse: '#d55e00',
  better: '#009e73',
  grid: '#8883',
};

/** The driver has made all text printable. */
function element(tag, text = '', className = '') {
  return Object.assign(document.createElement(tag), {textContent: text, className});
}

/** Returns a function that spells a value of the case with its unit. */
function speller(history, item) {
  const digits = (value) => String(Number(value.toPrecision(Number.isInteger(value) ? 9 : 5)));
  const scaled = (units) => (value) => {
    const power = Math.max(0, units.findLastIndex((_, k) => Math.abs(value) >= 1000 ** k));
    return `${Number((value / 1000 ** power).toPrecision(4))} ${units[power]}`;
  };
  if (item.series.of !== 'time') return (value) => digits(value) + '×';
  if (item.time && 'ns' in item.time) return scaled(['ns', 'µs', 'ms', 's']);
  if (history.metric === 'peak_memory') return scaled(['bytes', 'kB', 'MB', 'GB']);
  return (value) => (Math.abs(value) >= 1e9 ? value.toPrecision(4) : digits(value));
}

function shortCommit(run) {
  return (run.commit ?? '').replace(/^([0-9a-f]{10})[0-9a-f]{10,}/, '$1');
}

/** A link only to a web address: a file that someone else wrote could name a script. */
function commitElement(history, run) {
  const name = element('code', shortCommit(run));
  if (!/^https?:\/\/.*\{\}/.test(history.commit_url ?? '')) return name;
  const link = element('a');
  link.href =
      history.commit_url.replace('{}', () => encodeURIComponent(run.commit.replace(/-dirty$/, '')));
  link.append(name);
  return link;
}

/** A line at each step. Only the three largest have room for their figures. */
function stepLines({steps}) {
  const size = (step) => Math.abs(Math.log(step.ratio));
  const largest = [...steps].sort((one, other) => size(other) - size(one)).slice(0, 3);
  const afterDatasetsDraw = ({ctx, chartArea, scales}) => {
    ctx.save();
    ctx.font = '12px system-ui, sans-serif';
    const taken = [];
    for (const step of new Set([...largest, ...steps])) {
      const x = scales.x.getPixelForValue(step.index - 0.5);
      ctx.strokeStyle = ctx.fillStyle = step.ratio > 1 ? colours.worse : colours.better;
      ctx.setLineDash(step.ratio > 1 ? [] : [4, 3]);
      ctx.beginPath();
      ctx.moveTo(x, chartArea.top);
      ctx.lineTo(x, chartArea.bottom);
      ctx.stroke();
      const label = step.text;
      const half = ctx.measureText(label).width / 2;
      const middle = Math.min(x, chartArea.right - half);
      if (!largest.includes(step) ||
          taken.some((other) => Math.abs(other - middle) < 2 * half + 10))
        continue;
      taken.push(middle);
      ctx.fillText(label, middle - half, chartArea.top - 4);
    }
    ctx.restore();
  };
  return {id: 'steps', afterDatasetsDraw};
}

function datasetsOf({runs, values, levels}) {
  const fitted = levels.flatMap(
      ({first, last, from, to}) => [{x: first, y: from}, {x: last, y: to}, {x: last, y: NaN}]);
  return [
    {
      data: runs.map((x, k) => ({x, y: values[k]})),
      backgroundColor: colours.point,
      borderWidth: 0,
      pointRadius: runs.length > 200 ? 1.5 : 2.5,
      pointHoverRadius: 5,
      pointHoverBackgroundColor: '#e69f00',
      order: 1,
    },
    {data: fitted, showLine: true, borderColor: colours.level, borderWidth: 2, pointRadius: 0},
  ];
}

class Plot {
  /** Adds its parts to `figure`, but draws nothing yet. */
  constructor(history, item, figure) {
    Object.assign(this, {history, item, spell: speller(history, item), chart: null});
    this.frame = element('div', '', 'frame');
    this.caption = element('p', '', 'point');
    figure.append(this.frame, this.caption);
    const {runs} = item.series;
    this.choose(item.steps.length ? runs.indexOf(item.steps.at(-1).index) : runs.length - 1);
  }

  /** Such as "126 ns, a step (26.0% worse), in run 25 of 2025-01-26". */
  describe(point) {
    const {runs, values} = this.item.series;
    const step = this.item.steps.find((each) => each.index === runs[point]);
    const date = this.history.runs[runs[point]].date?.slice(0, 10);
    return this.spell(values[point]) + (step ? `, a step (${step.text}),` : '') +
        ` in run ${runs[point] + 1}` + (date ? ` of ${date}` : '');
  }

  choose(point) {
    this.point = Math.max(0, Math.min(point, this.item.series.runs.length - 1));
    const run = this.history.runs[this.item.series.runs[this.point]];
    this.caption.replaceChildren(
        this.describe(this.point) + ': ',
        run.commit ? commitElement(this.history, run) : element('code', run.file),
        ' ' + (run.subject ?? ''));
  }

  /** A canvas takes much memory, so only the plots near the window have one. */
  show(isNear) {
    this.chart?.destroy();
    this.chart = null;
    this.frame.replaceChildren();
    if (!isNear) return;
    const canvas = Object.assign(element('canvas'), {tabIndex: 0, role: 'img'});
    canvas.ariaLabel = `${this.item.label}, by run. The arrow keys choose a run.`;
    canvas.onkeydown = (event) => this.press(event);
    this.frame.append(canvas);
    const data = {datasets: datasetsOf(this.item.series)};
    this.chart = new Chart(
        canvas, {type: 'scatter', data, options: this.options(), plugins: [stepLines(this.item)]});
  }

  press(event) {
    const by = {ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity}[event.key];
    if (!by) return;
    event.preventDefault();
    this.choose(this.point + by);
    this.chart.setActiveElements([{datasetIndex: 0, index: this.point}]);
    this.chart.render();
  }

  options() {
    const {runs} = this.history;
    const {values} = this.item.series;
    const least = values.reduce((one, other) => Math.min(one, other));
    const isWide = least > 0 && values.some((value) => value > 10 * least);
    const color = colours.point;
    const grid = {color: colours.grid};
    const dateOf = (run) => runs[run]?.date?.slice(0, 10) ?? (runs[run] ? `run ${run + 1}` : '');
    const commitOf = ([{raw}]) =>
        `${shortCommit(runs[raw.x])} ${runs[raw.x].subject ?? ''}`.slice(0, 44);
    const callbacks = {
      title: ([{dataIndex}]) => this.describe(dataIndex),
      label: () => null,
      footer: commitOf
    };
    // The tooltip must not cover its point.
    const yAlign = ({chart, tooltipItems}) =>
        (tooltipItems[0]?.element.y < chart.height / 2 ? 'top' : 'bottom');
    // Every class has all the runs on its axis, so that their steps line up.
    const x = {min: -1, max: runs.length, grid, ticks: {color, maxRotation: 0, callback: dateOf}};
    const marked = new Set([1, 3, 5, 7].map((eighths) => Math.floor(runs.length * eighths / 8)));
    x.afterBuildTicks = (axis) => (axis.ticks = [...marked].map((value) => ({value})));
    const y = {
      type: isWide ? 'logarithmic' : 'linear',
      grid,
      ticks: {color, maxTicksLimit: 6, callback: this.spell}
    };
    return {
      animation: false,
      parsing: false,
      maintainAspectRatio: false,
      layout: {padding: {top: 18}},
      interaction: {mode: 'nearestRun'},
      onClick: (_, [found]) => found && this.choose(found.index),
      plugins: {
        legend: {display: false},
        tooltip: {displayColors: false, caretPadding: 8, yAlign, callbacks}
      },
      scales: {x, y},
    };
  }
}

const canPlot =
    typeof Chart !== 'undefined' && Chart.Interaction !== undefined && parseInt(Chart.version) >= 3;
if (canPlot) {
  // The pointer always means a run, and never an end of a fitted level.
  Chart.Interaction.modes.nearestRun = (chart, event) => {
    const {x, y} = Chart.helpers.getRelativePosition(event, chart);
    const points = chart.getDatasetMeta(0).data;
    const distance = (point) => Math.hypot(point.x - x, (point.y - y) / 4);
    const index =
        points.reduce((best, point, k) => (distance(point) < distance(points[best]) ? k : best), 0);
    return [{element: points[index], datasetIndex: 0, index}];
  };
}
