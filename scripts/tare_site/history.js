// Lays out a history's cases, with their machine classes side by side, and searches the page.
'use strict';

const stored = JSON.parse(document.getElementById('history').textContent);
const plots = new Map();  // By figure.

const nearWindow = new IntersectionObserver((changes) => {
  for (const {target, isIntersecting} of changes) plots.get(target).show(isIntersecting);
}, {rootMargin: '400px'});

const hasStopped = (item) => item.notes?.some((note) => note.code === 'class-stopped') ?? false;

function captionOf(item) {
  const {cpu, gpu, compiler, flags} = item.machine ?? {};
  const caption = element('figcaption');
  const parts = [
    item.base ? (item.time.value === 0 ? 'to 0' : 'from 0') :
                item.change && changeInWords(item.change.ratio),
    item.series.of === 'overhead' ? 'time over the reference\'s' : stored.metric,
    item.class && `class ${item.class}: ${[cpu, gpu, compiler, flags].filter(Boolean).join('; ')}`,
  ];
  caption.append(
      element('b', hasStopped(item) ? 'no longer runs' : item.verdict, item.verdict),
      printable(parts.filter(Boolean).map((part) => ' · ' + part).join('')));
  return caption;
}

function figureOf(number) {
  const figure = Object.assign(element('figure'), {id: `plot-${number}`});
  figure.append(captionOf(stored.cases[number]));
  if (canPlot) {
    plots.set(figure, new Plot(stored, stored.cases[number], figure));
    nearWindow.observe(figure);
  }
  return figure;
}

/** The classes that still run come first. */
function byClass(...numbers) {
  const [one, other] = numbers.map((number) => stored.cases[number]);
  return hasStopped(one) - hasStopped(other) || one.class - other.class;
}

/** One for each name, those with findings first. Each has the numbers of its series. */
function layOutCases() {
  const oneSuite = stored.cases.every((item) => item.suite === stored.cases[0].suite);
  const moved =
      (stored.findings ?? []).flatMap((finding) => finding.moves.map((move) => move.case));
  const byName = new Map();
  for (const number of new Set([...moved, ...stored.cases.keys()])) {
    const {suite, name} = stored.cases[number];
    const title = oneSuite ? name : `${suite}: ${name}`;
    if (!byName.has(title)) byName.set(title, []);
    byName.get(title).push(number);
  }
  return [...byName].map(([title, numbers]) => {
    const section = element('section', '', 'case');
    const classes = element('div', '', 'classes');
    classes.append(...numbers.sort(byClass).map(figureOf));
    section.append(element('h3', title), classes);
    return {section, numbers, words: printable(title).toLowerCase()};
  });
}

/** The page has the findings in the order of the file. */
function readFindings() {
  return [...document.querySelectorAll('.finding')].map((section, k) => {
    const {last_before: before, first_after: after, drift} = stored.findings[k];
    const isNew = ({commit}) => commit !== stored.runs[before].commit;
    const runs = drift ? [] : stored.runs.slice(before + 1, after + 1).filter(isNew);
    const words = [
      section.querySelector('h2').textContent, ...runs.flatMap((run) => [run.commit, run.subject])
    ];
    const rows = [...section.querySelectorAll('td a')].map(
        (link) => ({row: link.closest('tr'), number: Number(link.hash.replace('#plot-', ''))}));
    return {section, rows, words: words.join(' ').toLowerCase()};
  });
}

const cases = layOutCases();
const findings = readFindings();
const box = document.getElementById('search');

/** A case shows if its name has every word, or if it moved in a finding whose commits have. */
function search() {
  const wanted = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({words}) => wanted.every((word) => words.includes(word));
  const named = new Set(cases.filter(matches).flatMap((item) => item.numbers));
  const shown = new Set(named);
  for (const finding of findings) {
    const isWhole = matches(finding);
    for (const {row, number} of finding.rows) {
      row.hidden = !isWhole && !named.has(number);
      if (!row.hidden) shown.add(number);
    }
    finding.section.hidden = finding.rows.every(({row}) => row.hidden);
  }
  for (const {section, numbers} of cases) section.hidden = !numbers.some((k) => shown.has(k));
  for (const part of document.querySelectorAll('#findings .table, #findings details')) {
    const count = part.querySelectorAll('tr:not([hidden]) a').length;
    part.hidden = count === 0;
    if (part.tagName === 'DETAILS') part.open = wanted.length > 0 && count <= 20;
  }
  const tally = (all) => `${all.filter(({section}) => !section.hidden).length} of ${all.length}`;
  document.getElementById('shown').textContent =
      `Findings: ${tally(findings)}. Names of cases: ${tally(cases)}.`;
}

/** The address keeps the search, so that it can be sent to someone. */
function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1)).get('q');
  if (wanted === null) return;
  box.value = wanted;
  search();
}

const list = document.getElementById('cases');
list.append(
    element('h2', 'Every case'),
    element(
        'p',
        canPlot ? 'Click a point for its commit. Blue lines are the fitted levels.' :
                  'The plots need Chart.js 3.'));
for (const {section} of cases) list.append(section);
document.getElementById('bar').hidden = false;
box.addEventListener('input', () => {
  search();
  scrollTo(0, 0);
  location.replace('#' + new URLSearchParams({q: box.value}));
});
addEventListener('hashchange', followAddress);
search();
followAddress();
